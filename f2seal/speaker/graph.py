"""A registration's ONNX graphs are a stranger's input. Only small, plain ones are run."""

import math
from collections.abc import Mapping

import onnx
from google.protobuf.message import DecodeError

from f2seal.errors import F2SealError

Shape = tuple[int, ...]

# Nothing that loops, branches, draws random numbers, or takes a shape from its data.
OPERATORS = frozenset(
    [
        "Abs",
        "Add",
        "Asinh",
        "AveragePool",
        "Clip",
        "Concat",
        "Constant",
        "Conv",
        "ConvTranspose",
        "Div",
        "Exp",
        "Gather",
        "Identity",
        "LeakyRelu",
        "Log",
        "MatMul",
        "Max",
        "Min",
        "Mul",
        "Neg",
        "Reciprocal",
        "ReduceMean",
        "ReduceSum",
        "Relu",
        "Reshape",
        "Sigmoid",
        "Slice",
        "Softmax",
        "Sqrt",
        "Sub",
        "Tanh",
        "Transpose",
    ]
)
MAX_NODES = 2000
MAX_GRAPH_BYTES = 30 << 20
MAX_WORKING_BYTES = 256 << 20  # all tensors of one run together
MAX_MULTIPLICATIONS = 5 * 10**9  # in one run
MAX_ATTRIBUTE = 4096  # strides, pads, dilations and kernel sizes

_NUMBERS = {onnx.TensorProto.FLOAT, onnx.TensorProto.INT64}
_ATTRIBUTES = {
    onnx.AttributeProto.FLOAT,
    onnx.AttributeProto.INT,
    onnx.AttributeProto.INTS,
    onnx.AttributeProto.STRING,
    onnx.AttributeProto.TENSOR,
}


class UnsafeGraph(F2SealError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"the registration's speaker model is refused: {reason}.")


def vet(encoded: bytes, offered: Mapping[str, Shape]) -> tuple[bytes, dict[str, Shape]]:
    """The graph, rebuilt for inputs of exactly the `offered` shapes, and its outputs' shapes."""
    if len(encoded) > MAX_GRAPH_BYTES:
        raise UnsafeGraph("it is too large")
    try:
        given = onnx.ModelProto.FromString(encoded)
        _require_plain(given)
        graph = given.graph
        if unknown := {entry.name for entry in graph.input} - offered.keys():
            raise UnsafeGraph(f"it asks for the unknown input {min(unknown)!r}")
        # Shapes that the file declares are dropped: only inferred ones can be believed.
        describe = onnx.helper.make_tensor_value_info
        rebuilt = onnx.helper.make_graph(
            list(graph.node),
            "speaker",
            [describe(i.name, onnx.TensorProto.FLOAT, offered[i.name]) for i in graph.input],
            [describe(o.name, onnx.TensorProto.FLOAT, None) for o in graph.output],
            list(graph.initializer),
        )
        model = onnx.helper.make_model(rebuilt, opset_imports=given.opset_import, ir_version=8)
        model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
        shapes = _shapes(model.graph)
        _require_affordable(model.graph, shapes)
        return model.SerializeToString(), {o.name: shapes[o.name] for o in graph.output}
    except (DecodeError, onnx.shape_inference.InferenceError, LookupError, ValueError) as error:
        raise UnsafeGraph("it is not a valid ONNX graph") from error


def _require_plain(model: onnx.ModelProto) -> None:
    graph = model.graph
    if len(graph.node) + len(graph.initializer) + len(graph.input) + len(graph.output) > MAX_NODES:
        raise UnsafeGraph(f"it has more than {MAX_NODES} parts")
    if model.functions or graph.sparse_initializer or any(o.domain for o in model.opset_import):
        raise UnsafeGraph("it goes beyond standard ONNX operators")
    tensors = list(graph.initializer)
    for node in graph.node:
        if node.domain or node.op_type not in OPERATORS:
            raise UnsafeGraph(f"it uses the operator {node.op_type[:40]!r}")
        if len(node.input) > 64 or len(node.attribute) > 16:
            raise UnsafeGraph("an operator has too many inputs")
        for attribute in node.attribute:
            sizes = [attribute.i, len(attribute.ints), *attribute.ints[:16]]
            if attribute.type not in _ATTRIBUTES or max(map(abs, sizes)) > MAX_ATTRIBUTE:
                raise UnsafeGraph("an operator has an unusual setting")
            if attribute.HasField("t"):
                tensors.append(attribute.t)
    for tensor in tensors:
        if tensor.data_location != onnx.TensorProto.DEFAULT or tensor.external_data:
            raise UnsafeGraph("it reads another file")
        if tensor.data_type not in _NUMBERS or len(tensor.dims) > 8:
            raise UnsafeGraph("it holds an unusual tensor")
    names = [n for node in graph.node for n in node.output]
    names += [entry.name for entry in (*graph.initializer, *graph.input)]
    if len(set(names)) != len(names):
        raise UnsafeGraph("two of its tensors have one name")


def _shapes(graph: onnx.GraphProto) -> dict[str, Shape]:
    shapes = {tensor.name: tuple(tensor.dims) for tensor in graph.initializer}
    for value in (*graph.input, *graph.value_info, *graph.output):
        tensor = value.type.tensor_type
        if tensor.HasField("shape") and all(d.HasField("dim_value") for d in tensor.shape.dim):
            shapes[value.name] = tuple(d.dim_value for d in tensor.shape.dim)
    if any(name not in shapes for node in graph.node for name in node.output):
        raise UnsafeGraph("the size of a tensor cannot be told in advance")
    if any(size < 0 for shape in shapes.values() for size in shape):
        raise UnsafeGraph("a tensor has a negative size")
    return shapes


def _require_affordable(graph: onnx.GraphProto, shapes: dict[str, Shape]) -> None:
    values = sum(map(math.prod, shapes.values()))
    work = 0
    for node in graph.node:
        inputs = [shapes[name] for name in node.input if name]
        made = shapes[node.output[0]]
        work += sum(map(math.prod, inputs))
        if node.op_type in ("Conv", "ConvTranspose"):
            larger = max(math.prod(made[2:]), math.prod(inputs[0][2:])) * made[0]
            work += larger * math.prod(inputs[1])
            values += larger * math.prod(inputs[1][1:])  # the unfolded input
        elif node.op_type == "MatMul":
            work += math.prod(made) * inputs[0][-1]
        elif node.op_type == "AveragePool":
            kernel = next(a.ints for a in node.attribute if a.name == "kernel_shape")
            work += math.prod(made) * math.prod(kernel)
    if 4 * values > MAX_WORKING_BYTES:
        raise UnsafeGraph("it needs too much memory")
    if work > MAX_MULTIPLICATIONS:
        raise UnsafeGraph("it needs too much computing")
