"""The layers of a transformer for a Network, as exporters spell them, with their plain values."""

import numpy as np

FUNCTIONS = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "MatMul": np.matmul}


def value_of(operand):
    return np.float64(getattr(operand, "value", operand))


def binary(net, operator, a, b):
    return net.add(operator, [a, b], FUNCTIONS[operator](value_of(a), value_of(b)))


def where(net, condition, a, b):
    return net.add("Where", [condition, a, b], np.where(*map(value_of, (condition, a, b))))


def cast(net, x, dtype):
    return net.add("Cast", [x], x.value.astype(dtype), to={np.float32: 1, bool: 9}[dtype])


def softmax(net, x):
    powers = np.exp(x.value - x.value.max(-1, keepdims=True))
    return net.add("Softmax", [x], powers / powers.sum(-1, keepdims=True), axis=-1)


def gelu(net, x):
    """In its form with tanh, which NumPy has."""
    inner = np.sqrt(2 / np.pi) * (x.value + 0.044715 * x.value**3)
    return net.add("Gelu", [x], x.value / 2 * (1 + np.tanh(inner)), approximate="tanh")


def mean_of_channels(net, x):
    return net.add("ReduceMean", [x], x.value.mean(-1, keepdims=True), axes=[-1])


def normalized(net, x, form="operator"):
    """LayerNorm as one operator or "spelt" out, or else "rms"."""
    channels = x.value.shape[-1]
    gain, bias = 1 + net.weights(channels, gain=0.2), net.weights(channels, gain=0.2)
    if form == "operator":
        value = (x.value - x.value.mean(-1, keepdims=True)) / np.sqrt(
            x.value.var(-1, keepdims=True) + 1e-5
        )
        return net.add("LayerNormalization", [x, gain, bias], value * gain + bias)
    if form == "spelt":
        x = binary(net, "Sub", x, mean_of_channels(net, x))
    squares = net.add("Pow", [x, 2.0], x.value**2)
    variance = binary(net, "Add", mean_of_channels(net, squares), 1e-5)
    deviation = net.add("Sqrt", [variance], np.sqrt(variance.value))
    y = net.add("Div", [x, deviation], x.value / deviation.value)
    return binary(net, "Add", binary(net, "Mul", y, gain), bias)


def by_heads(net, x, heads):
    _, tokens, channels = x.value.shape
    return net.transpose(net.reshape(x, tokens, heads, channels // heads), 0, 2, 1, 3)


def attend(net, queries, keys, values, heads, mask=None, turn=None):
    """`mask` is a function of the scores, and `turn` one of the heads of queries and keys."""
    queries, keys, values = (by_heads(net, x, heads) for x in (queries, keys, values))
    if turn:
        queries, keys = turn(queries), turn(keys)
    scores = binary(net, "MatMul", queries, net.transpose(keys, 0, 1, 3, 2))
    scores = binary(net, "Mul", scores, queries.value.shape[-1] ** -0.5)
    y = binary(net, "MatMul", softmax(net, mask(scores) if mask else scores), values)
    y = net.transpose(y, 0, 2, 1, 3)
    return net.reshape(y, y.value.shape[1], heads * y.value.shape[3])


def sliced(net, x, start, end):
    return net.add("Slice", [x, [start], [end], [-1]], x.value[..., start:end])


def self_attention(net, x, heads, is_fused=False, **options):
    """With one dense layer for queries, keys and values if `is_fused`."""
    size = x.value.shape[-1]
    if is_fused:
        whole = net.dense(x, 3 * size)
        parts = [sliced(net, whole, k * size, (k + 1) * size) for k in range(3)]
    else:
        parts = [net.dense(x, size) for _ in range(3)]
    return net.dense(attend(net, parts[0], parts[1], parts[2], heads, **options), size)


def rotated(net, x):
    """A rotary embedding as Hugging Face spells it."""
    tokens, size = x.value.shape[-2:]
    angles = np.tile(np.outer(np.arange(tokens), 100 ** -np.linspace(0, 1, size // 2)), 2)
    first, second = sliced(net, x, 0, size // 2), sliced(net, x, size // 2, size)
    halves = [net.add("Neg", [second], -second.value), first]
    partners = net.add("Concat", halves, np.concatenate([h.value for h in halves], -1), axis=-1)
    own = binary(net, "Mul", x, np.cos(angles))
    return binary(net, "Add", own, binary(net, "Mul", partners, np.sin(angles)))


def block(net, x, heads, norm="operator", norm_first=True, **options):
    def feed_forward(x):
        return net.dense(gelu(net, net.dense(x, 2 * x.value.shape[-1])), x.value.shape[-1])

    for layer in (lambda x: self_attention(net, x, heads, **options), feed_forward):
        if norm_first:
            x = binary(net, "Add", x, layer(normalized(net, x, norm)))
        else:
            x = normalized(net, binary(net, "Add", x, layer(x)), norm)
    return x
