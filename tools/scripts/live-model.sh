#!/bin/sh
# Serves a small real model on 127.0.0.1:PORT, for the live test.
#
#   tools/scripts/live-model.sh PORT [llama-server flags...]
#
# Whatever is missing is set up in .cache/live first: llama.cpp's server (needs
# micromamba) and the model (needs curl, python3 and a 3.4 GB download). The
# model is ready when /health answers 200. Its base URL ends in /v1, and its
# name is "live".
set -eu

port=${1:?usage: tools/scripts/live-model.sh PORT [llama-server flags...]}
shift
repository=HuggingFaceTB/SmolLM2-1.7B-Instruct
cache=$(cd "$(dirname "$0")/../.." && pwd)/.cache/live
model=$cache/SmolLM2-1.7B-Instruct-Q8_0.gguf
mkdir -p "$cache"

need() {
	command -v "$1" >/dev/null || { echo "live-model: $2" >&2; exit 1; }
}

server=$(command -v llama-server || echo "$cache/llama/bin/llama-server")
if [ ! -x "$server" ]; then
	need micromamba "put llama.cpp's llama-server on the PATH, or install micromamba"
	micromamba create --yes --quiet --prefix "$cache/llama" --channel conda-forge 'llama.cpp=*=cpu*' >&2
fi

# The publisher's weights are converted here with llama.cpp's own gguf package,
# which spares the gigabytes of PyTorch that its general converter needs.
if [ ! -f "$model" ]; then
	need curl "install curl to download the model"
	need python3 "install python3 to convert the model"
	work=$cache/convert
	mkdir -p "$work"
	for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
		[ -f "$work/$file" ] && continue
		echo "live-model: downloading $repository/$file" >&2
		curl --fail --location --silent --show-error --output "$work/$file.part" \
			"https://huggingface.co/$repository/resolve/main/$file"
		mv "$work/$file.part" "$work/$file"
	done
	echo "live-model: converting it to GGUF" >&2
	python3 -m venv "$work/venv"
	"$work/venv/bin/pip" install --quiet --disable-pip-version-check gguf ml_dtypes safetensors >&2
	"$work/venv/bin/python" - "$work" "$model.part" <<'PYTHON'
import json, pathlib, sys
import gguf, ml_dtypes, safetensors  # ml_dtypes teaches numpy bfloat16

source = pathlib.Path(sys.argv[1])
config = json.loads((source / "config.json").read_bytes())
tokenizer = json.loads((source / "tokenizer.json").read_bytes())
layers, heads, kv_heads = (config[f"num_{n}"] for n in ("hidden_layers", "attention_heads", "key_value_heads"))

out = gguf.GGUFWriter(sys.argv[2], "llama")
out.add_block_count(layers)
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
q8 = gguf.GGMLQuantizationType.Q8_0
with safetensors.safe_open(source / "model.safetensors", "numpy") as weights:
    for name in weights.keys():
        tensor = weights.get_tensor(name).astype("float32")
        # llama.cpp rotates neighbouring rows where Transformers rotates halves.
        if count := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        name = names.get_name(name, try_suffixes=(".weight",))
        if tensor.ndim == 1:
            out.add_tensor(name, tensor)
        else:
            out.add_tensor(name, gguf.quantize(tensor, q8), raw_dtype=q8)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
PYTHON
	mv "$model.part" "$model"
	rm -rf "$work"
fi

# The model's own chat template leaves tools out. This one lays them out as the
# model was trained to see them, and llama-server derives its parser from it.
cat >"$cache/template.jinja" <<'JINJA'
{{- '<|im_start|>system\n' }}
{%- if messages[0].role == 'system' %}{{ messages[0].content + '\n\n' }}{% endif %}
{%- if tools %}
{{- 'You have access to the following tools:\n<tools>' + (tools | tojson) + '</tools>\n\n' }}
{{- 'To use tools, the output MUST strictly adhere to the following format, with no other text:\n' }}
{{- '<tool_call>[{"name": "func_name1", "arguments": {"argument1": "value1"}}]</tool_call>\n' }}
{{- 'Once a tool has answered, or if no tool is needed, reply in plain words.' }}
{%- endif %}
{{- '<|im_end|>\n' }}
{%- for message in messages %}
{%- if message.role == 'tool' %}
{{- '<|im_start|>user\nThe tool answered: ' + message.content + '\nTell me the outcome in one sentence.<|im_end|>\n' }}
{%- elif message.role != 'system' %}
{{- '<|im_start|>' + message.role + '\n' + (message.content or '') }}
{%- if message.tool_calls %}
{{- '<tool_call>[' }}
{%- for call in message.tool_calls %}
{{- '{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}' }}
{%- if not loop.last %}, {% endif %}
{%- endfor %}
{{- ']</tool_call>' }}
{%- endif %}
{{- '<|im_end|>\n' }}
{%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}
JINJA

exec "$server" --model "$model" --alias live --host 127.0.0.1 --port "$port" \
	--jinja --chat-template-file "$cache/template.jinja" \
	--ctx-size 8192 --parallel 1 --temp 0 "$@"
