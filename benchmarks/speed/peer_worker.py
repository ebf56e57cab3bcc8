"""One peer engine, timed on request. It runs in the peers' environment, which has no jdrift.

Arguments: engine, model, cache folder, threads. Each line of input is a JSON list of source ids
and the number of tokens to write; each line of output holds the milliseconds and the tokens.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Generate = Callable[[list[int], int], list[int]]


def ctranslate2_int8(model: str, folder: Path, threads: int) -> Generate:
    import ctranslate2

    if not (folder / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(model)
        converter.convert(str(folder), quantization="int8", force=True)
    pieces = json.loads((folder / "shared_vocabulary.json").read_bytes())
    ids = {piece: index for index, piece in enumerate(pieces)}
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)

    def generate(source: list[int], length: int) -> list[int]:
        [result] = translator.translate_batch(
            [[pieces[index] for index in source]],
            beam_size=1,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        return [ids[piece] for piece in result.hypotheses[0]]

    return generate


def optimum_int8(model: str, folder: Path, threads: int) -> Generate:
    import onnxruntime
    import torch
    from optimum.onnxruntime import AutoQuantizationConfig, ORTModelForSeq2SeqLM, ORTQuantizer

    graphs = ["encoder_model", "decoder_model", "decoder_with_past_model"]
    if not (folder / f"{graphs[-1]}_quantized.onnx").exists():
        exported = ORTModelForSeq2SeqLM.from_pretrained(model, export=True, use_merged=False)
        exported.save_pretrained(folder / "fp32")
        config = AutoQuantizationConfig.avx512_vnni(is_static=False, per_channel=True)
        for graph in graphs:
            quantizer = ORTQuantizer.from_pretrained(folder / "fp32", file_name=f"{graph}.onnx")
            quantizer.quantize(config, save_dir=folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its three sessions would otherwise spin against each other.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    torch.set_num_threads(1)
    files: dict[str, Any] = {
        f"{graph.removesuffix('_model')}_file_name": f"{graph}_quantized.onnx" for graph in graphs
    }
    engine = ORTModelForSeq2SeqLM.from_pretrained(
        folder, session_options=options, use_merged=False, **files
    )

    def generate(source: list[int], length: int) -> list[int]:
        output = engine.generate(
            input_ids=torch.tensor([source]), min_new_tokens=length, max_new_tokens=length
        )
        return [int(token) for token in output[0, 1:]]

    return generate


ENGINES = {"CTranslate2 int8": ctranslate2_int8, "Optimum int8": optimum_int8}

if __name__ == "__main__":
    wire, sys.stdout = sys.stdout, sys.stderr
    run = ENGINES[sys.argv[1]](sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        tokens = run(*request)
        print(json.dumps([1000 * (time.perf_counter() - start), tokens]), file=wire, flush=True)
