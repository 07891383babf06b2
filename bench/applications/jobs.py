"""Work for the Python libraries, run by the Python of their own environment.

`jobs.py NAME` prepares its input, prints a line, and starts when it has read one.
`jobs.py model FILE` writes a language model for llama.cpp.
"""

import os
import sys
from collections.abc import Callable

import numpy as np

Work = Callable[[], None]
RANDOM = np.random.default_rng(0)


def lightgbm() -> Work:
    """Trains 300 trees on 20,000 rows."""
    import lightgbm

    features = RANDOM.standard_normal((20000, 30))
    labels = features[:, 0] * features[:, 1]
    options = {"verbose": -1, "force_col_wise": True, "num_threads": os.environ["OMP_NUM_THREADS"]}

    def work() -> None:
        model = lightgbm.train(options, lightgbm.Dataset(features, labels), 300)
        assert np.mean((model.predict(features[:1000]) - labels[:1000]) ** 2) < 0.1

    return work


def pytorch() -> Work:
    """Trains a small convolutional network for 50 steps."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"]))
    network = nn.Sequential(
        *(nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32 * 6 * 6, 128), nn.ReLU(), nn.Linear(128, 10)),
    )
    images, labels = torch.randn(32, 3, 32, 32), torch.randint(10, (32,))
    optimiser = torch.optim.SGD(network.parameters(), lr=0.02)

    def work() -> None:
        for _ in range(50):
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(network(images), labels)
            loss.backward()
            optimiser.step()
        assert loss.item() < 2

    return work


def scipy() -> Work:
    """Solves, factors and diagonalises dense matrices of 150 to 1,000 rows."""
    from scipy import linalg

    matrices = {size: RANDOM.standard_normal((size, size)) for size in (150, 400, 1000)}

    def work() -> None:
        for size, repeats in (1000, 1), (400, 4), (150, 20):
            matrix = matrices[size]
            for _ in range(repeats):
                assert np.allclose(matrix @ linalg.solve(matrix, matrix[0]), matrix[0])
                assert np.allclose(np.matmul(*linalg.qr(matrix)), matrix)
                assert np.isclose(linalg.eigvalsh(matrix + matrix.T).sum(), 2 * matrix.trace())

    return work


def write_model(path: str) -> None:
    """Random 8-bit weights in the shape of SmolLM2-135M. They take as long as real ones."""
    import gguf

    layers, width, hidden, heads, key_heads, words = 30, 576, 1536, 9, 3, 49152
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(2048)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(hidden)
    writer.add_head_count(heads)
    writer.add_head_count_kv(key_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_vocab_size(words)
    writer.add_tokenizer_model("none")

    def add_matrix(name: str, rows: int, columns: int) -> None:
        weights = RANDOM.standard_normal((rows, columns), dtype=np.float32) / 50
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(f"{name}.weight", gguf.quantize(weights, kind), raw_dtype=kind)

    def add_norm(name: str) -> None:
        writer.add_tensor(f"{name}.weight", np.ones(width, dtype=np.float32))

    add_matrix("token_embd", words, width)
    add_norm("output_norm")
    for layer in range(layers):
        for name in "attn_norm", "ffn_norm":
            add_norm(f"blk.{layer}.{name}")
        for name in "attn_q", "attn_output":
            add_matrix(f"blk.{layer}.{name}", width, width)
        for name in "attn_k", "attn_v":
            add_matrix(f"blk.{layer}.{name}", width // heads * key_heads, width)
        for name in "ffn_gate", "ffn_up":
            add_matrix(f"blk.{layer}.{name}", hidden, width)
        add_matrix(f"blk.{layer}.ffn_down", width, hidden)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    if sys.argv[1] == "model":
        write_model(sys.argv[2])
        return
    work = {job.__name__: job for job in (lightgbm, pytorch, scipy)}[sys.argv[1]]()
    print(flush=True)
    input()
    work()
    os._exit(0)  # unloading the libraries is no part of the work


if __name__ == "__main__":
    main()
