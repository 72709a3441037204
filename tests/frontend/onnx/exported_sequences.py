"""Check the frameworks' own spellings of attention and recurrence, from the file to the RTL.

Not part of the test suite, for what it needs installed.

exported_sequences.py torch FOLDER        export with both exporters (torch, onnxscript)
exported_sequences.py keras FOLDER        export with Keras (tensorflow, tf2onnx)
exported_sequences.py check FOLDER TOOL   compare with ONNX Runtime, and simulate (onnxruntime)
"""

import sys
from pathlib import Path

import numpy as np
from tool import any_case_fails, snr_db

STEPS, WIDTH, HEADS = 10, 16, 2
SEQUENCE, FRAME = (1, STEPS, WIDTH), (1, WIDTH)
SAMPLES = 64
LEAST_FLOAT_DB, LEAST_DESIGN_DB = 80, 25


def torch_models():
    """By name: the layers, what is computed from them, and the shapes of the inputs.

    An input that is called `state...` comes back as the output `next_state...`.
    """
    import torch
    from torch import nn

    def causal_attention(layers, x):
        parts = layers[1](layers[0](x)).reshape(1, STEPS, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(*parts.unbind(0), is_causal=True)
        return x + mixed.transpose(1, 2).reshape(SEQUENCE)

    def einsum_attention(layers, x):
        queries, keys, values = (layer(x).reshape(1, STEPS, HEADS, -1) for layer in layers)
        weights = torch.einsum("bqhd,bkhd->bhqk", queries, keys).mul(0.3).softmax(-1)
        return torch.einsum("bhqk,bkhd->bqhd", weights, values).flatten(2)

    def attention_pooling(layers, x):
        states = layers[0](x)[0]
        return (layers[1](states).softmax(1) * states).sum(1)

    def lstm_cell(layers, x, hidden, cell):
        hidden, cell = layers[0](x, (hidden, cell))
        return layers[1](hidden), hidden, cell

    def streaming_gru(layers, x, state):
        states, state = layers[0](x, state)
        return layers[1](states[:, -1]), state

    def cached_convolution(layers, x, cache):
        joined = torch.cat([cache, x], 2)
        return layers[0](joined).relu(), joined[:, :, -4:]

    def dense(outputs=WIDTH):
        return nn.Linear(WIDTH, outputs)

    block = {"d_model": WIDTH, "nhead": HEADS, "dim_feedforward": 32, "batch_first": True}
    sequence = {"x": SEQUENCE}
    return {
        "stacked_bilstm": (
            [nn.LSTM(WIDTH, 8, 2, bidirectional=True, batch_first=True), dense(4)],
            lambda layers, x: layers[1](layers[0](x)[0].mean(1)),
            sequence,
        ),
        "final_gru_states": (
            [nn.GRU(WIDTH, 8, bidirectional=True, batch_first=True), dense(4)],
            lambda layers, x: layers[1](torch.cat(layers[0](x)[1].unbind(0), 1)),
            sequence,
        ),
        "relu_rnn": (
            [nn.RNN(WIDTH, 8, nonlinearity="relu", batch_first=True)],
            lambda layers, x: layers[0](x)[0],
            sequence,
        ),
        "attention_pooling": (
            [nn.GRU(WIDTH, WIDTH, batch_first=True), dense(1)],
            attention_pooling,
            sequence,
        ),
        "encoder": (
            [nn.TransformerEncoderLayer(**block, activation="gelu", norm_first=True)],
            lambda layers, x: layers[0](x),
            sequence,
        ),
        "decoder": (
            [nn.TransformerDecoderLayer(**block)],
            lambda layers, x, memory: layers[0](
                x, memory, tgt_mask=torch.full((STEPS, STEPS), -torch.inf).triu(1)
            ),
            {**sequence, "memory": (1, 6, WIDTH)},
        ),
        "causal_attention": ([nn.LayerNorm(WIDTH), dense(3 * WIDTH)], causal_attention, sequence),
        "einsum_attention": ([dense(), dense(), dense()], einsum_attention, sequence),
        "lstm_cell": (
            [nn.LSTMCell(WIDTH, WIDTH), dense(4)],
            lstm_cell,
            {"x": FRAME, "state_hidden": FRAME, "state_cell": FRAME},
        ),
        "streaming_gru": (
            [nn.GRU(WIDTH, WIDTH, 2, batch_first=True), dense(4)],
            streaming_gru,
            {"x": (1, 3, WIDTH), "state": (2, *FRAME)},
        ),
        "cached_convolution": (
            [nn.Conv1d(WIDTH, 8, 3, dilation=2)],
            cached_convolution,
            {"x": (1, WIDTH, 2), "state": (1, WIDTH, 4)},
        ),
    }


def export_torch(folder):
    import torch

    class Model(torch.nn.Module):
        def __init__(self, layers, compute):
            super().__init__()
            self.layers, self.compute = torch.nn.ModuleList(layers), compute

        def forward(self, *inputs):
            return self.compute(self.layers, *inputs)

    torch.manual_seed(0)
    for name, (layers, compute, shapes) in torch_models().items():
        for exporter in ("torchscript", "dynamo"):
            torch.onnx.export(
                Model(layers, compute).eval(),
                tuple(torch.randn(shape) for shape in shapes.values()),
                Path(folder) / f"{name}_{exporter}.onnx",
                input_names=list(shapes),
                output_names=["y", *(f"next_{port}" for port in shapes if is_state(port))],
                dynamo=exporter == "dynamo",
            )


def export_keras(folder):
    import keras
    from keras import layers

    def encoder(x):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(HEADS, 8)(x, x))
        # The exact GELU comes out as an Erfc, which ONNX Runtime does not load.
        x = keras.activations.gelu(layers.Dense(32)(x), approximate=True)
        return layers.GlobalAveragePooling1D()(x)

    models = {
        "stacked_lstm": lambda x: layers.LSTM(8)(layers.LSTM(8, return_sequences=True)(x)),
        "bidirectional_gru": lambda x: layers.Bidirectional(layers.GRU(8))(x),
        "convolution_gru": lambda x: layers.GRU(8, reset_after=False)(layers.Conv1D(8, 3)(x)),
        "simple_rnn": lambda x: layers.SimpleRNN(8, return_sequences=True)(x),
        "encoder": encoder,
        "causal_attention": lambda x: layers.MultiHeadAttention(HEADS, 8)(
            x, x, use_causal_mask=True
        ),
        "luong_attention": lambda x: layers.Attention()([layers.Dense(WIDTH)(x) * 0.25, x]),
    }
    keras.utils.set_random_seed(0)
    for name, compute in models.items():
        x = keras.Input(SEQUENCE[1:], name="x")
        model = keras.Model(x, layers.Dense(4)(compute(x)))
        model(np.zeros(SEQUENCE))
        model.export(str(Path(folder) / f"{name}_keras.onnx"), format="onnx")


def is_state(port_name):
    return port_name.startswith("state")


def runtime_outputs(session, samples, states):
    """The first output for each sample in turn, from the given initial states."""
    names = [port.name for port in session.get_outputs()]
    results = []
    for index in range(SAMPLES):
        feeds = {name: values[index : index + 1] for name, values in samples.items()}
        outputs = dict(zip(names, session.run(None, feeds | states), strict=True))
        states = {name: outputs[f"next_{name}"] for name in states}
        results.append(outputs[names[0]])
    return np.concatenate(results)


def check_model(tool, path):
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    shapes = {port.name: port.shape for port in session.get_inputs()}
    states = {name: np.zeros(shapes.pop(name), np.float32) for name in filter(is_state, [*shapes])}
    options = [f"--state=next_{name}={name}" for name in states]
    random = np.random.default_rng(0)
    calibration, test = (
        {name: random.standard_normal((SAMPLES, *shapes[name][1:]), np.float32) for name in shapes}
        for _ in range(2)
    )
    expected = runtime_outputs(session, test, states)
    (exact,) = tool.outputs("run", path, test, *options).values()
    design = tool.compile(path, calibration, "--dsps", 32, *options)
    (golden,) = tool.outputs("run", design, test).values()
    (simulated,) = tool.outputs("sim", design, test, "--frames", 8, "--stall", 0.4).values()
    float_db, design_db = snr_db(expected, exact), snr_db(expected, golden)
    print(f"{path.name}: float {float_db:.0f} dB, design {design_db:.0f} dB", flush=True)
    assert float_db > LEAST_FLOAT_DB and design_db > LEAST_DESIGN_DB, "too far from ONNX Runtime"
    np.testing.assert_array_equal(simulated, golden[: len(simulated)])


def any_export_fails(folder, tool_path):
    paths = sorted(Path(folder).glob("*.onnx"))
    assert paths, f"{folder} has no models"
    return any_case_fails(tool_path, "model", paths, check_model)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["torch", folder]:
            export_torch(folder)
        case ["keras", folder]:
            export_keras(folder)
        case ["check", folder, tool_path]:
            sys.exit(any_export_fails(folder, tool_path))
        case _:
            sys.exit(__doc__)
