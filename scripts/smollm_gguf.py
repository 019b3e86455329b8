"""Downloads SmolLM2 and writes it, at 8 bits, to the GGUF file that the one argument names.

llama.cpp's own converter needs torch, which is far larger than the model.
"""

import json
import sys
from pathlib import Path

from gguf import MODEL_ARCH, GGMLQuantizationType, GGUFWriter, SpecialVocab, TensorNameMap, TokenType, quants
from huggingface_hub import snapshot_download
from numpy import frombuffer, uint8
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
SIZES = {
    "block_count": "num_hidden_layers",
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "feed_forward_length": "intermediate_size",
    "attention.head_count": "num_attention_heads",
    "attention.head_count_kv": "num_key_value_heads",
}


def write_vocabulary(writer: GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    types = [TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        types[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(types)
    SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def write_weights(writer: GGUFWriter, folder: Path, layers: int, head_size: int) -> None:
    names = TensorNameMap(MODEL_ARCH.LLAMA, layers)
    for source, stored in deserialize((folder / "model.safetensors").read_bytes()):
        name = names[source.removesuffix(".weight")]
        raw = frombuffer(stored["data"], uint8).reshape(*stored["shape"][:-1], -1)
        values = quants.dequantize(raw, GGMLQuantizationType[stored["dtype"]])
        if name.endswith(("attn_q", "attn_k")):
            # The checkpoint rotates row i of a head with row i + head_size / 2; llama.cpp, with row i + 1.
            values = values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        precision = GGMLQuantizationType.Q8_0 if values.ndim == 2 else GGMLQuantizationType.F32
        writer.add_tensor(f"{name}.weight", quants.quantize(values, precision), raw_dtype=precision)


def main(target: str) -> None:
    folder = Path(snapshot_download(MODEL, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_bytes())
    writer = GGUFWriter(target, "llama")
    for key, setting in SIZES.items():
        writer.add_uint32(f"llama.{key}", config[setting])
    writer.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])
    writer.add_float32("llama.rope.freq_base", config["rope_theta"])
    write_vocabulary(writer, folder)
    write_weights(writer, folder, config["num_hidden_layers"], config["hidden_size"] // config["num_attention_heads"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
