// A PEFT folder for SmolLM2-135M that changes nothing.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MODULE = "base_model.model.model.layers.0.self_attn.q_proj";
const WIDTH = 576;

export function writeAdapter(folder: string): string {
  const bytes = 4 * WIDTH;
  const header = Buffer.from(
    JSON.stringify({
      [`${MODULE}.lora_A.weight`]: { dtype: "F32", shape: [1, WIDTH], data_offsets: [0, bytes] },
      [`${MODULE}.lora_B.weight`]: { dtype: "F32", shape: [WIDTH, 1], data_offsets: [bytes, 2 * bytes] },
    }),
  );
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "adapter_config.json"), JSON.stringify({ peft_type: "LORA", r: 1 }));
  writeFileSync(join(folder, "adapter_model.safetensors"), Buffer.concat([length, header, Buffer.alloc(2 * bytes)]));
  return folder;
}
