"""Times dr-t5 beside CTranslate2 on the same 16 prompts, and compares their answers.

    pip install ctranslate2 'tokenizers<1' safetensors numpy
    python3 crates/dr-t5/benches/compare.py MODEL_DIR [--threads N] [--rounds N]

The engines take turns, and each prompt counts with its best time, which a busy machine disturbs least.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypedDict

# Imported by name, so that type checking needs none of them installed.
ctranslate2 = import_module("ctranslate2")
safetensors = import_module("safetensors.numpy")
tokenizers = import_module("tokenizers")

ROOT = Path(__file__).resolve().parents[3]
QUESTIONS = [
    "When was the spacecraft launched?",
    "Which rocket launched it?",
    "What did the mission study?",
    "How did the mission end?",
]


class Answer(TypedDict):
    text: str
    probability: float
    seconds: float


def prompts() -> list[str]:
    """The reader's own question, about the demo's documents."""
    template = (ROOT / "crates/dr-reader/prompts/answer.txt").read_text().strip()
    documents = sorted((ROOT / "bins/dr-run/demo/sources").glob("*.md"))[:4]
    return [
        template.format(text=d.read_text(), question=q)
        for d in documents
        for q in QUESTIONS
    ]


def convert(model: Path, out: Path) -> None:
    """Writes the checkpoint in CTranslate2's format. Its own converter would need PyTorch."""
    config = json.loads((model / "config.json").read_text())
    weights = safetensors.load_file(model / "model.safetensors")
    spec = ctranslate2.specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        activation=ctranslate2.specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    numpy = import_module("numpy")

    def attention(layer: Any, at: str, kind: str, groups: list[str]) -> None:
        layer.queries_scale = 1.0
        layer.layer_norm.gamma = weights[f"{at}.layer_norm.weight"]
        for linear, parts in zip(layer.linear, groups, strict=True):
            linear.weight = numpy.concatenate(
                [weights[f"{at}.{kind}.{p}.weight"] for p in parts]
            )

    for name, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        embeddings = stack.embeddings[0] if name == "encoder" else stack.embeddings
        embeddings.weight = weights["shared.weight"]
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
        bias = weights[
            f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        ]
        for index, layer in enumerate(stack.layer):
            at = f"{name}.block.{index}.layer"
            attention(layer.self_attention, f"{at}.0", "SelfAttention", ["qkv", "o"])
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = numpy.int32(
                config["relative_attention_max_distance"]
            )
            if name == "decoder":
                attention(
                    layer.attention, f"{at}.1", "EncDecAttention", ["q", "kv", "o"]
                )
            at += ".2" if name == "decoder" else ".1"
            layer.ffn.layer_norm.gamma = weights[f"{at}.layer_norm.weight"]
            layer.ffn.linear_0.weight = weights[f"{at}.DenseReluDense.wi_0.weight"]
            layer.ffn.linear_0_noact.weight = weights[
                f"{at}.DenseReluDense.wi_1.weight"
            ]
            layer.ffn.linear_1.weight = weights[f"{at}.DenseReluDense.wo.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    pieces = [
        p
        for p, _ in json.loads((model / "tokenizer.json").read_text())["model"]["vocab"]
    ]
    pieces += [f"<unused{n}>" for n in range(len(pieces), config["vocab_size"])]
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize()
    spec.save(str(out))


def theirs(
    model: Path, converted: Path, kind: str, threads: int
) -> Callable[[], list[Answer]]:
    tokenizer = tokenizers.Tokenizer.from_file(str(model / "tokenizer.json"))
    engine = ctranslate2.Translator(
        str(converted), compute_type=kind, intra_threads=threads
    )

    def answer(prompt: str) -> Answer:
        started = time.perf_counter()
        (result,) = engine.translate_batch(
            [tokenizer.encode(prompt).tokens],
            beam_size=1,
            max_decoding_length=48,
            length_penalty=0,
            return_scores=True,
        )
        text = tokenizer.decode(
            [tokenizer.token_to_id(piece) for piece in result.hypotheses[0]]
        )
        return Answer(
            text=text,
            probability=math.exp(result.scores[0]),
            seconds=time.perf_counter() - started,
        )

    return lambda: [answer(prompt) for prompt in prompts()]


def ours(command: list[str], threads: int) -> Callable[[], list[Answer]]:
    env = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    return lambda: list(
        json.loads(subprocess.check_output(command, cwd=ROOT, env=env))["answers"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda text: Path(text).resolve())
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--program", help="the built `prompts` benchmark, in place of cargo bench"
    )
    args = parser.parse_args()
    cargo = ["cargo", "bench", "-q", "-p", "dr-t5", "--bench", "prompts", "--"]
    with tempfile.TemporaryDirectory() as scratch:
        listed = Path(scratch, "prompts.json")
        listed.write_text(json.dumps(prompts()))
        convert(args.model, Path(scratch))
        program = [args.program] if args.program else cargo
        engines = {
            "CTranslate2 float32": theirs(
                args.model, Path(scratch), "float32", args.threads
            ),
            "CTranslate2 int8": theirs(args.model, Path(scratch), "int8", args.threads),
            "dr-t5": ours([*program, str(args.model), str(listed)], args.threads),
        }
        rounds = [
            {name: run() for name, run in engines.items()} for _ in range(args.rounds)
        ]
    exact = rounds[0]["CTranslate2 float32"]
    print(
        f"{'':20} {'s a prompt':>10} {'same answer':>12} {'mean change of probability':>27}"
    )
    for name in engines:
        best = [
            min(each[name][n]["seconds"] for each in rounds) for n in range(len(exact))
        ]
        same = [
            (a, b)
            for a, b in zip(rounds[0][name], exact, strict=True)
            if a["text"] == b["text"]
        ]
        change = sum(abs(a["probability"] - b["probability"]) for a, b in same) / max(
            len(same), 1
        )
        print(
            f"{name:20} {sum(best) / len(best):10.3f} {len(same):6} of {len(exact)} {change:27.3f}"
        )


if __name__ == "__main__":
    main()
