"""Tiny checkpoints, laid out as the real repositories are."""

import json

import peft
import torch
import transformers
from tokenizers import AddedToken

from jdrift.convert.tokenizer import load_tokenizer
from jdrift.java.sites import find_site
from jdrift.models.formats import format_of
from jdrift.models.formats.fim import FIM_TOKENS
from jdrift.models.manifest import Manifest
from jdrift.models.vocabulary import Vocabulary
from support.scripted import CURSOR, java_tokenizer

SENTINELS = [f"<extra_id_{number}>" for number in range(100)]

ARGUMENT = 'class A extends X {\n  void f() {\n    tags.put("🚀 größe", ▮);\n  }\n}\n'
BLOCK = "class B extends X {\n  void f() {\n    ▮\n  }\n}\n"
FIELD_BELOW = "class C {\n  int get() {\n    return ▮\n  }\n  int price;\n}\n"
SELECTED = "class D extends X {\n  void f() {\n    orders.stream▮\n  }\n}\n"
# Each list is one answer in the short spans of a raw checkpoint.
LESSONS = {
    ARGUMENT: [" size"],
    BLOCK: ["open(", ");\n    read(", ");\n    close();"],
    FIELD_BELOW: [" price;"],
    FIELD_BELOW.replace("price", "cost"): [" cost;"],
    SELECTED: ["().count();"],
}


def write_codet5(folder):
    """The seven files of Salesforce/codet5p-220m: no safetensors and no tokenizer.json."""
    folder.mkdir(parents=True)
    bpe = java_tokenizer(["<pad>", "<s>", "</s>", "<unk>", "<mask>"])
    bpe.model.save(str(folder))
    size = bpe.get_vocab_size() + 100
    special = {
        "bos_token": "<s>",
        "eos_token": "</s>",
        "pad_token": "<pad>",
        "additional_special_tokens": [{"content": s, "lstrip": True} for s in SENTINELS],
    }
    config = {
        "architectures": ["T5ForConditionalGeneration"],
        "model_type": "t5",
        **{"d_model": 64, "d_ff": 128, "d_kv": 32, "num_heads": 2, "num_layers": 1},
        **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 0},
        **{"vocab_size": size, "n_positions": 512, "dropout_rate": 0.0},
    }
    for name, content in {
        "config.json": config,
        "added_tokens.json": {token: size - 1 - n for n, token in enumerate(SENTINELS)},
        "special_tokens_map.json": special,
        "tokenizer_config.json": {"tokenizer_class": "RobertaTokenizer", **special},
    }.items():
        (folder / name).write_text(json.dumps(content))

    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(transformers.T5Config(**config))
    _teach(model, _examples(folder, "span", LESSONS))
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return folder


def write_t5(folder, **variant):
    """Random weights."""
    torch.manual_seed(0)
    tokenizer = java_tokenizer(["<pad>", "</s>", "<extra_id_0>"])
    shape = {"d_model": 64, "d_ff": 80, "d_kv": 8, "num_heads": 4, "num_layers": 2}
    config = transformers.T5Config(
        vocab_size=tokenizer.get_vocab_size(), decoder_start_token_id=0, **shape, **variant
    )
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def write_study_checkpoint(file, base, lessons):
    """A bare state dict, which writes no sentinel."""
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(transformers.T5Config.from_pretrained(base))
    _teach(model, _examples(base, "study", lessons))
    torch.save(model.state_dict(), file)


def write_adapter(folder, model, **settings):
    """Random weights, strong enough to change what the model writes."""
    torch.manual_seed(0)
    targets = ["q", "v"] if model.config.model_type == "t5" else ["q_proj", "v_proj"]
    config = peft.LoraConfig(**{"target_modules": targets, "init_lora_weights": False} | settings)
    adapted = peft.get_peft_model(model, config).eval()
    adapted.save_pretrained(folder, save_embedding_layers=False)
    return adapted


def teach_adapter(folder, base, lessons):
    model = transformers.T5ForConditionalGeneration.from_pretrained(base)
    adapted = write_adapter(folder, model, init_lora_weights=True, r=16, lora_alpha=64)
    _teach(adapted, _examples(base, "span", lessons))
    adapted.save_pretrained(folder, save_embedding_layers=False)


def write_decoder(folder, architecture, **variant):
    """Random weights. Qwen2 has awkward widths, biases and, as the real one does, plain fill-in tokens."""
    torch.manual_seed(0)
    tokenizer = java_tokenizer(["<|endoftext|>"])
    if architecture == "qwen2":
        tokenizer.add_tokens([AddedToken(token, special=False) for token in FIM_TOKENS])
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=tokenizer.get_vocab_size() + 7,
        hidden_size=48 if architecture == "qwen2" else 64,
        intermediate_size=80,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        **variant,
    )
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, parameter in model.named_parameters():
        if name.endswith("bias") or "norm" in name:
            parameter.data += torch.randn_like(parameter) / 4
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def _examples(folder, prompt_format, lessons):
    vocabulary = Vocabulary(load_tokenizer(folder))
    manifest = Manifest(
        name="", family="t5", architecture="t5", prompt_format=prompt_format, context_tokens=512
    )
    raw = prompt_format == "span"
    start = [vocabulary.controls[token] for token in ["<s>", *SENTINELS[:raw]]]
    end = vocabulary.controls[SENTINELS[1] if raw else "</s>"]
    for source, spans in lessons.items():
        site = find_site(*source.split(CURSOR))
        for index, span in enumerate(spans):
            query = format_of(manifest, vocabulary).query(site, "".join(spans[:index]))
            answer = vocabulary.encode(query.healing_prefixes[0].decode() + span)
            yield list(query.prompt.encoder_ids), [*start, *answer, end]


def _teach(model, examples):
    batches = [(torch.tensor([source]), torch.tensor([target])) for source, target in examples]
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, betas=(0.9, 0.95))
    for _ in range(1000):
        losses = torch.stack([model(s, labels=t).loss * t.numel() for s, t in batches])
        if losses.max() < 0.2:
            return
        losses.mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    raise AssertionError("the tiny model did not learn its lessons")
