"""A registration's ONNX graphs are a stranger's input. Only plain, affordable ones are run."""

import math
from collections.abc import Mapping, Sequence, Sized

import onnx
from google.protobuf.message import DecodeError

from f2seal.errors import F2SealError
from f2seal.speaker.graph_bytes import is_modest

Shape = tuple[int, ...]

# Nothing that loops, branches, draws random numbers, or takes a shape from its data.
OPERATORS = frozenset(
    [
        "Abs",
        "Add",
        "Asinh",
        "AveragePool",
        "Cast",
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
        "ReduceMax",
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
OPSETS = range(13, 22)  # older ones give some of these operators other meanings
MAX_NODES = 2000
MAX_GRAPH_BYTES = 56 << 20
MAX_WORKING_BYTES = 256 << 20  # all tensors of one run together
MAX_MULTIPLICATIONS = 5 * 10**9  # in one run
# A graph earns more of each by its size: large networks run, and a small file cannot be a bomb.
WORKING_BYTES_PER_BYTE = 26
MULTIPLICATIONS_PER_BYTE = 720
MAX_ATTRIBUTE = 4096  # strides, pads, dilations and kernel sizes
MAX_RANK = 8
MAX_INPUTS = 64
STEP_COST = 16  # in multiplications: only convolutions and matrix products run at full speed

_FLOAT, _INT64, _INT8 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64, onnx.TensorProto.INT8
_WIDTHS: dict[int, int] = {_FLOAT: 4, _INT64: 8, _INT8: 1}
_VALUE_FIELDS = {
    onnx.AttributeProto.FLOAT: "f",
    onnx.AttributeProto.INT: "i",
    onnx.AttributeProto.INTS: "ints",
    onnx.AttributeProto.STRING: "s",
    onnx.AttributeProto.TENSOR: "t",
}
_LEAST = {"dilations": 1, "group": 1, "kernel_shape": 1, "strides": 1, "pads": 0}
# With other values, onnxruntime and ONNX's shape inference can disagree about a size.
_FIXED = {"auto_pad": b"NOTSET", "ceil_mode": 0, "output_shape": None}
_INVALID = (
    DecodeError,
    LookupError,
    RuntimeError,
    ValueError,
    onnx.checker.ValidationError,
    onnx.defs.SchemaError,
    onnx.shape_inference.InferenceError,
)


class UnsafeGraph(F2SealError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"the registration's speaker model is refused: {reason}.")


def vet(encoded: bytes, offered: Mapping[str, Shape]) -> tuple[bytes, dict[str, Shape]]:
    """The graph, rebuilt for inputs of exactly the `offered` shapes, and its outputs' shapes."""
    try:
        if len(encoded) > MAX_GRAPH_BYTES or not is_modest(encoded):
            raise UnsafeGraph("it is too large or too deeply nested")
        given = onnx.ModelProto.FromString(encoded)
        _require_plain(given)
        graph = given.graph
        if unknown := {entry.name for entry in graph.input} - offered.keys():
            raise UnsafeGraph(f"it asks for the unknown input {min(unknown)[:40]!r}")
        # Shapes that the file declares are dropped: only inferred ones can be believed.
        inputs = {entry.name: offered[entry.name] for entry in graph.input}
        outputs = _follow(graph, inputs, given.opset_import[0].version, len(encoded))
    except _INVALID as error:
        raise UnsafeGraph("it is not a valid ONNX graph") from error
    describe = onnx.helper.make_tensor_value_info
    rebuilt = onnx.helper.make_graph(
        list(graph.node),
        "speaker",
        [describe(name, _FLOAT, shape) for name, shape in inputs.items()],
        [describe(name, _FLOAT, shape) for name, shape in outputs.items()],
        list(graph.initializer),
    )
    model = onnx.helper.make_model(rebuilt, opset_imports=given.opset_import, ir_version=8)
    return model.SerializeToString(), outputs


def _require_plain(model: onnx.ModelProto) -> None:
    graph = model.graph
    if len(graph.node) + len(graph.initializer) + len(graph.input) + len(graph.output) > MAX_NODES:
        raise UnsafeGraph(f"it has more than {MAX_NODES} parts")
    if model.functions or graph.sparse_initializer or any(o.domain for o in model.opset_import):
        raise UnsafeGraph("it goes beyond standard ONNX operators")
    if len(model.opset_import) != 1 or model.opset_import[0].version not in OPSETS:
        raise UnsafeGraph(f"it is not of one ONNX operator set from {OPSETS[0]} to {OPSETS[-1]}")
    for node in graph.node:
        if node.domain or node.op_type not in OPERATORS:
            raise UnsafeGraph(f"it uses the operator {node.op_type[:40]!r}")
        if len(node.input) > MAX_INPUTS or len(node.output) != 1:
            raise UnsafeGraph("an operator has too many inputs or outputs")
        repeated = len({attribute.name for attribute in node.attribute}) < len(node.attribute)
        if repeated or not all(map(_is_usual, node.attribute)):
            raise UnsafeGraph("an operator has an unusual setting")
    held = [a.t for node in graph.node for a in node.attribute if a.HasField("t")]
    for tensor in (*graph.initializer, *held):
        _require_whole(tensor)
    names = [node.output[0] for node in graph.node]
    names += [entry.name for entry in (*graph.initializer, *graph.input)]
    if len(set(names)) != len(names) or not all(names):
        raise UnsafeGraph("its tensors do not each have a name of their own")


def _is_usual(attribute: onnx.AttributeProto) -> bool:
    # An attribute can say that it is a number and carry a whole graph beside it.
    fields = {field.name for field, _ in attribute.ListFields()} - {"name", "type"}
    if attribute.type not in _VALUE_FIELDS or fields - {_VALUE_FIELDS[attribute.type]}:
        return False
    if attribute.name in _FIXED:
        return bool(onnx.helper.get_attribute_value(attribute) == _FIXED[attribute.name])
    numbers = [attribute.i] if attribute.type == onnx.AttributeProto.INT else attribute.ints
    least = _LEAST.get(attribute.name, -MAX_ATTRIBUTE)
    return len(numbers) <= 2 * MAX_RANK and all(least <= n <= MAX_ATTRIBUTE for n in numbers)


def _require_whole(tensor: onnx.TensorProto) -> None:
    if tensor.data_location != onnx.TensorProto.DEFAULT or tensor.external_data:
        raise UnsafeGraph("it reads another file")
    if tensor.data_type not in _WIDTHS:
        raise UnsafeGraph("it holds an unusual tensor")
    count = _count(tensor.dims[: MAX_RANK + 1])
    lists: dict[int, Sized] = {_FLOAT: tensor.float_data, _INT64: tensor.int64_data}
    listed = len(lists.get(tensor.data_type, ()))
    if (len(tensor.raw_data), listed) not in ((count * _WIDTHS[tensor.data_type], 0), (0, count)):
        raise UnsafeGraph("a tensor is not of the size that it states")


def _count(shape: Sequence[int]) -> int:
    # One empty axis would hide any size on the others.
    if len(shape) > MAX_RANK or any(size < 1 for size in shape):
        raise UnsafeGraph("a tensor is empty or has too many axes")
    return math.prod(shape)


def _follow(
    graph: onnx.GraphProto, inputs: dict[str, Shape], opset: int, size: int
) -> dict[str, Shape]:
    """The outputs' shapes, if the graph is affordable.

    It goes one operator at a time, because inference over a whole graph is itself unbounded:
    a few dozen operators can each double the number of axes.
    """
    constants = {tensor.name: tensor for tensor in graph.initializer}
    shapes = inputs | {name: tuple(tensor.dims) for name, tensor in constants.items()}
    values, work = sum(map(_count, shapes.values())), 0
    for node in graph.node:
        name = node.output[0]
        if node.op_type == "Constant":
            (constants[name],) = (a.t for a in node.attribute if a.name == "value")
            shapes[name] = tuple(constants[name].dims)
        elif node.op_type == "Identity" and node.input[0] in constants:
            constants[name], shapes[name] = constants[node.input[0]], shapes[node.input[0]]
        else:
            shapes[name] = _infer(node, shapes, constants, opset)
        more_values, more_work = _cost(node, shapes)
        values, work = values + more_values, work + more_work
        if 4 * values > MAX_WORKING_BYTES + WORKING_BYTES_PER_BYTE * size:
            raise UnsafeGraph("it needs too much memory")
        if work > MAX_MULTIPLICATIONS + MULTIPLICATIONS_PER_BYTE * size:
            raise UnsafeGraph("it needs too much computing")
    return {entry.name: shapes[entry.name] for entry in graph.output}


def _infer(
    node: onnx.NodeProto,
    shapes: dict[str, Shape],
    constants: dict[str, onnx.TensorProto],
    opset: int,
) -> Shape:
    names = [name for name in node.input if name]
    integers = {
        n: constants[n] for n in names if n in constants and constants[n].data_type != _FLOAT
    }
    if node.op_type != "Cast" and any(t.data_type == _INT8 for t in integers.values()):
        raise UnsafeGraph("it computes with integers")  # bytes are only for storing weights
    types = {
        name: onnx.helper.make_tensor_type_proto(
            integers[name].data_type if name in integers else _FLOAT, shapes[name]
        )
        for name in names
    }
    settings = {n: tensor for n, tensor in integers.items() if math.prod(shapes[n]) <= MAX_RANK}
    if node.op_type not in ("Cast", "Gather") and len(settings) < len(integers):
        raise UnsafeGraph("a tensor is empty or has too many axes")
    schema = onnx.defs.get_schema(node.op_type, opset)
    inferred = onnx.shape_inference.infer_node_outputs(schema, node, types, settings)
    made = inferred[node.output[0]].tensor_type
    if made.elem_type != _FLOAT:  # dividing integers can kill the process
        raise UnsafeGraph("it computes with integers")
    if not made.HasField("shape") or not all(d.HasField("dim_value") for d in made.shape.dim):
        raise UnsafeGraph("the size of a tensor cannot be told in advance")
    return tuple(d.dim_value for d in made.shape.dim)


def _cost(node: onnx.NodeProto, shapes: dict[str, Shape]) -> tuple[int, int]:
    """The values that an operator holds, and its work in multiplications."""
    inputs = [shapes[name] for name in node.input if name]
    made = shapes[node.output[0]]
    values = _count(made)
    passes = len(inputs) if node.op_type in ("Max", "Min") else 1
    work = STEP_COST * (values * passes + sum(map(math.prod, inputs)))
    if node.op_type in ("Conv", "ConvTranspose"):
        # The kernel is laid once on each point of the output or, transposed, of the input.
        places = math.prod((made if node.op_type == "Conv" else inputs[0])[2:]) * made[0]
        unfolded = places * math.prod(inputs[1][1:])
        groups = next((a.i for a in node.attribute if a.name == "group"), 1)
        work += places * math.prod(inputs[1]) + STEP_COST * unfolded * groups
        values += unfolded
    elif node.op_type == "MatMul":
        work += values * inputs[0][-1] + STEP_COST**2 * math.prod(made[:-2])
    elif node.op_type == "AveragePool":
        (kernel,) = (a.ints for a in node.attribute if a.name == "kernel_shape")
        work += STEP_COST * values * math.prod(kernel)
    return values, work
