"""Writes a GGUF model that recites one tool call, and after a tool's result one answer.

Its one layer adds nothing, so the last token alone decides the next. The template ends a prompt
with one token after a question and with another after a result. Needs the package gguf.
"""

import itertools
import sys

import gguf
import numpy as np

WIDTH = 32
END = "<|im_end|>"
CALL = [
    "\n",
    "<tool_call>",
    '\n{"name": "dataframe_query", "arguments": ',
    '{"sql": "SELECT max(height) FROM plants"}}\n',
    "</tool_call>",
    END,
]
ANSWER = ["<|answer|>", "It is 30.5.", END]

# It lists only the tools' names, to keep prompts short. The server still makes a grammar of every
# schema.
TEMPLATE = """\
{%- if tools %}{{ '<|im_start|>system\\n' }}
{%- for tool in tools %}{{ tool.function.name + ' ' }}{% endfor %}{{ '<|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}
{{- '<|im_start|>' + message.role + '\\n' + (message.content or '') }}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}
{{- call.function.arguments | tojson }}{{ '}\\n</tool_call>' }}
{%- endfor %}{{ '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}
{%- if messages[-1].role == 'tool' %}{{ '<|answer|>' }}{% endif %}
{%- endif %}"""


def vocabulary() -> dict[str, gguf.TokenType]:
    kinds = {"<unk>": gguf.TokenType.UNKNOWN}
    kinds |= dict.fromkeys(["<s>", END, "<|im_start|>"], gguf.TokenType.CONTROL)
    kinds |= {f"<0x{byte:02X}>": gguf.TokenType.BYTE for byte in range(256)}
    return kinds | dict.fromkeys(CALL[1:-1] + ANSWER[:-1], gguf.TokenType.USER_DEFINED)


def add_weights(writer: gguf.GGUFWriter, tokens: list[str]) -> None:
    ids = {token: place for place, token in enumerate(tokens)} | {"\n": tokens.index("<0x0A>")}
    embeddings, output = np.zeros((2, len(tokens), WIDTH), np.float32)
    steps = [*itertools.pairwise(CALL), *itertools.pairwise(ANSWER)]
    for axis, (token, following) in enumerate(steps):
        embeddings[ids[token], axis] = 1
        output[ids[following], axis] = 20
    writer.add_tensor("token_embd.weight", embeddings)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))


def write_model(path: str) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)

    kinds = vocabulary()
    tokens = list(kinds)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types(list(kinds.values()))
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_eos_token_id(tokens.index(END))
    writer.add_add_space_prefix(False)
    writer.add_chat_template(TEMPLATE)

    add_weights(writer, tokens)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_model(sys.argv[1])
