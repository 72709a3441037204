"""Recurrent layers for a Network, with their values by the equations of ONNX's specification."""

from dataclasses import dataclass

import numpy as np
from network import Tensor
from onnx import helper

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
DEFAULT_ACTIVATIONS = {
    "LSTM": ["Sigmoid", "Tanh", "Tanh"],
    "GRU": ["Sigmoid", "Tanh"],
    "RNN": ["Tanh"],
}
# Each with the number of parameters that it takes: an alpha, and then a beta.
ACTIVATIONS = {
    "Sigmoid": (0, lambda x: 1 / (1 + np.exp(-x))),
    "Tanh": (0, np.tanh),
    "Relu": (0, lambda x: np.maximum(x, 0)),
    "Softsign": (0, lambda x: x / (1 + np.abs(x))),
    "Softplus": (0, lambda x: np.logaddexp(x, 0)),
    "LeakyRelu": (1, lambda x, alpha: np.where(x < 0, alpha * x, x)),
    "Elu": (1, lambda x, alpha: np.where(x < 0, alpha * np.expm1(np.minimum(x, 0)), x)),
    "Affine": (2, lambda x, alpha, beta: alpha * x + beta),
    "ScaledTanh": (2, lambda x, alpha, beta: alpha * np.tanh(beta * x)),
    "HardSigmoid": (2, lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1)),
}


@dataclass
class Layer:
    """The constants have the directions as their first axis."""

    kind: str
    weights: np.ndarray
    recurrence: np.ndarray
    biases: np.ndarray | None
    peepholes: np.ndarray | None
    attributes: dict

    @property
    def state_count(self):
        return 2 if self.kind == "LSTM" else 1


def new_layer(net, kind, features, units, biases=True, peepholes=False, **attributes):
    both = 2 if attributes.get("direction") == "bidirectional" else 1
    rows = GATES[kind] * units
    return Layer(
        kind,
        net.weights(both, rows, features, gain=features**-0.5),
        net.weights(both, rows, units, gain=0.5 * units**-0.5),
        net.weights(both, 2 * rows, gain=0.3) if biases else None,
        net.weights(both, 3 * units, gain=0.3) if peepholes else None,
        {"hidden_size": units, **attributes},
    )


def functions_of(layer, direction):
    defaults = DEFAULT_ACTIVATIONS[layer.kind]
    lists = [iter(layer.attributes.get(f"activation_{name}", [])) for name in ("alpha", "beta")]
    functions = []
    for name in layer.attributes.get("activations", defaults * 2):
        count, function = ACTIVATIONS[name]
        parameters = [next(numbers) for numbers in lists[:count]]
        functions.append(lambda x, function=function, rest=parameters: function(x, *rest))
    return functions[direction * len(defaults) :]


def step(layer, direction, x, states):
    """The states after one step of one direction."""
    gates, functions = GATES[layer.kind], functions_of(layer, direction)
    w = np.split(layer.weights[direction].astype(np.float64).T, gates, 1)
    r = np.split(layer.recurrence[direction].astype(np.float64).T, gates, 1)
    b = [0] * 2 * gates if layer.biases is None else np.split(layer.biases[direction], 2 * gates)
    p = [0] * 3 if layer.peepholes is None else np.split(layer.peepholes[direction], 3)
    clip, h = layer.attributes.get("clip", np.inf), states[0]

    def gate(k, function, hidden, extra=0, reset=1):
        total = x @ w[k] + b[k] + reset * (hidden @ r[k] + b[gates + k]) + extra
        return functions[function](np.clip(total, -clip, clip))

    if layer.kind == "RNN":
        return [gate(0, 0, h)]
    if layer.kind == "GRU":
        update, reset = gate(0, 0, h), gate(1, 0, h)
        is_linear = layer.attributes.get("linear_before_reset")
        candidate = gate(2, 1, h, reset=reset) if is_linear else gate(2, 1, reset * h)
        return [(1 - update) * candidate + update * h]
    admit = gate(0, 0, h, p[0] * states[1])
    keep = 1 - admit if layer.attributes.get("input_forget") else gate(2, 0, h, p[2] * states[1])
    c = keep * states[1] + admit * gate(3, 1, h)
    return [gate(1, 0, h, p[1] * c) * functions[2](c), c]


def run_layer(layer, x, initial=None):
    """`x` is (sequences, steps, features), and each state (sequences, directions, units). Returns
    all hidden states as (sequences, steps, directions, units), and then the last states."""
    both, _, units = layer.recurrence.shape
    zeros = np.zeros((len(x), both, units))
    last = [zeros + state for state in initial or [0] * layer.state_count]
    hidden = np.zeros((*x.shape[:2], both, units))
    for direction in range(both):
        is_backward = direction == 1 or layer.attributes.get("direction") == "reverse"
        states = [state[:, direction] for state in last]
        for t in range(x.shape[1])[:: -1 if is_backward else 1]:
            states = step(layer, direction, x[:, t], states)
            hidden[:, t, direction] = states[0]
        for state, value in zip(last, states, strict=True):
            state[:, direction] = value
    return [hidden, *last]


def add_layer(net, layer, x, initial=()):
    """Tensors go in and come out as in run_layer, whatever the node's layout. An initial state may
    also be an array with as many sequences as the file has."""
    is_batch_first = layer.attributes.get("layout", 0)

    def transposed(tensor, *perm):
        if is_batch_first:
            return tensor
        if not isinstance(tensor, Tensor):
            return tensor.transpose(perm)
        return net.add("Transpose", [tensor], tensor.value, perm=perm)

    starts = [
        state.value
        if isinstance(state, Tensor)
        else np.tile(state, (len(x.value) // len(state), 1, 1))
        for state in initial
    ]
    values = run_layer(layer, x.value, starts)
    states = [transposed(state, 1, 0, 2) for state in initial] or [None] * layer.state_count
    operands = [
        transposed(x, 1, 0, 2),
        layer.weights,
        layer.recurrence,
        layer.biases,
        None,
        *states,
    ]
    operands += [] if layer.peepholes is None else [layer.peepholes]
    names = [f"{layer.kind.lower()}{len(net.nodes)}_{k}" for k in range(len(values))]
    inputs = [net.name_of(operand) for operand in operands]
    net.nodes.append(helper.make_node(layer.kind, inputs, names, **layer.attributes))
    hidden, *last = map(Tensor, names, values)
    return [transposed(hidden, 2, 0, 1, 3), *(transposed(state, 1, 0, 2) for state in last)]


def random_layer(net, features):
    """Any kind of layer, with any of its options."""
    random = net.random
    kind = str(random.choice(list(GATES)))
    direction = str(random.choice(["forward", "reverse", "bidirectional"]))
    attributes: dict = {"direction": direction, "layout": int(random.integers(2))}
    if random.random() < 0.3:
        attributes["clip"] = 1.25
    if kind != "RNN":
        flag = "input_forget" if kind == "LSTM" else "linear_before_reset"
        attributes[flag] = int(random.random() < 0.4)
    if random.random() < 0.5:
        names = [
            str(
                random.choice(
                    ["Sigmoid", "HardSigmoid"] if name == "Sigmoid" else list(ACTIVATIONS)
                )
            )
            for name in DEFAULT_ACTIVATIONS[kind] * (2 if direction == "bidirectional" else 1)
        ]
        attributes["activations"] = names
        for least, parameter in enumerate(["activation_alpha", "activation_beta"], 1):
            if count := sum(ACTIVATIONS[name][0] >= least for name in names):
                attributes[parameter] = (random.integers(4, 10, count) / 16).tolist()
    has_peepholes = kind == "LSTM" and random.random() < 0.4
    units = int(random.integers(1, 7))
    return new_layer(net, kind, features, units, random.random() < 0.8, has_peepholes, **attributes)


def random_stack(net, samples):
    """One or two random layers on a new input. Returns the tensors to be made outputs."""
    random = net.random
    steps, features = int(random.choice([1, 2, 5])), int(random.integers(1, 6))
    x = net.input(value=net.weights(samples, steps, features))
    for _ in range(random.integers(1, 3)):
        layer = random_layer(net, x.value.shape[2])
        both, _, units = layer.recurrence.shape
        starts = [
            net.input(value=net.weights(samples, both, units, gain=0.5))
            if source == "input"
            else np.tile(net.weights(1, both, units, gain=0.5), (net.batch, 1, 1))
            for source in [random.choice(["none", "constant", "input"])] * layer.state_count
            if source != "none"
        ]
        hidden, *last = add_layer(net, layer, x, starts)
        x = net.reshape(hidden, steps, both * units)
    return [x, *last]


def streaming_lstm(net, layer, steps, path):
    """Saves a model of `steps` steps, whose two states are interleaved in one input and one output.
    Returns the options that keep them."""
    _, rows, features = layer.weights.shape
    x, state = net.input(steps, features), net.input(1, rows // 4, 2)
    starts = [net.add("Gather", [state, k], state.value[..., k], axis=3) for k in range(2)]
    hidden, *last = add_layer(net, layer, x, starts)
    columns = [net.add("Unsqueeze", [tensor, [3]], 0) for tensor in last]
    stacked = net.add("Concat", columns, 0, axis=3)
    net.save(path, hidden, stacked)
    return ["--state", f"{stacked.name}={state.name}"]
