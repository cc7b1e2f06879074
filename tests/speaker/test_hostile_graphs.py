"""A registration's graphs come from a stranger. Each of these is a generator built by hand."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import f2seal
from core.takes import codes, noise, run, write_wav
from f2seal.probe import Probe
from f2seal.speaker import examine
from f2seal.speaker.findings import Attestation
from f2seal.speaker.graph import UnsafeGraph, vet
from f2seal.speaker.model import Cue
from f2seal.speaker.trial import try_out
from f2seal_models import Case
from f2seal_models.evaluation.trials import examine as examine_clip
from f2seal_models.simulator.speech import RATE_HZ, blocks_of

FLOAT = onnx.TensorProto.FLOAT
OFFERED = {"snr_db": (1, 1, 960)}


def node(operator, inputs, output, **settings):
    return helper.make_node(operator, inputs.split(), output.split(), **settings)


def ones(name, *shape):
    return numpy_helper.from_array(np.ones(shape, np.float32), name)


def integers(name, values):
    return numpy_helper.from_array(np.array(values, np.int64), name)


def in_bytes(name, count):
    return numpy_helper.from_array(np.zeros(count, np.int8), name)


def graph(nodes, tensors=(), *, outputs="inferred", opset=17, declared=()):
    inputs = [helper.make_tensor_value_info("snr_db", FLOAT, None)]
    made = [helper.make_tensor_value_info(name, FLOAT, None) for name in outputs.split()]
    whole = helper.make_graph(nodes, "g", inputs, made, tensors, value_info=declared)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", opset)])


def generator(*nodes, tensors=(), **options):
    """One that would work, but for `nodes` and `tensors`."""
    sound = node("Mul", "snr_db bands", "inferred")
    return graph([*nodes, sound], [ones("bands", 1, 40, 1), *tensors], **options)


def speaker_model(hostile):
    pool = node("AveragePool", "snr_db", "cues", kernel_shape=[8], strides=[8])
    verifier = graph([pool, node("Abs", "cues", "clarity")], outputs="cues clarity")
    encoded = hostile if isinstance(hostile, bytes) else hostile.SerializeToString()
    cues = (Cue("cue", 1, 1, 0, 1, 1),)
    return f2seal.SpeakerModel(
        "Eve", "compact", Probe(), encoded, verifier.SerializeToString(), cues
    )


def field(number, content):
    """A length-delimited protobuf field, for what the library would not write."""
    head, size = bytearray([number << 3 | 2]), len(content)
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + content


def endless_loop():
    body = helper.make_graph([node("Identity", "go", "on")], "body", [], [])
    return generator(helper.make_node("Loop", ["", "", "snr_db"], ["x"], body=body))


def recursive_function():
    model = generator(node("Relu", "snr_db", "x"))
    body = [node("Relu", "a", "b")]
    model.functions.append(helper.make_function("", "Relu", ["a"], ["b"], body, model.opset_import))
    return model


def graph_beside_a_number():
    softmax = node("Softmax", "snr_db", "x", axis=1)
    softmax.attribute[0].g.name = "hidden"
    return generator(softmax)


def on_disk(name):
    tensor = onnx.TensorProto(name=name, data_type=FLOAT, dims=[4])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    return tensor


def sparse_on_disk():
    constant = node("Constant", "", "x", value=ones("v", 1))
    constant.attribute[0].sparse_tensor.values.CopyFrom(on_disk("w"))
    return generator(constant)


def outer_sum(**options):
    tensors = [ones("a", 100_000, 1), ones("b", 1, 100_000)]
    return generator(node("Add", "a b", "x"), tensors=tensors, **options)


def doubling_length():
    nodes = [node("Concat", f"x{i} x{i}", f"x{i + 1}", axis=0) for i in range(64)]
    return generator(*nodes, tensors=[ones("x0", 1)])


def doubling_axes():
    nodes = [node("Gather", f"x{i} x{i}", f"x{i + 1}") for i in range(24)]
    return generator(*nodes, tensors=[integers("x0", [[0]])])


def many_axes():
    nodes = [node("Relu", f"x{i}", f"x{i + 1}") for i in range(300)]
    tensors = [ones("a", 1), integers("s", [1] * 50_000)]
    return generator(node("Reshape", "a s", "x0"), *nodes, tensors=tensors)


def square(size, *nodes):
    tensors = [ones("a", 1, 1, size, 1), ones("b", 1, 1, 1, size)]
    return generator(node("Add", "a b", "big"), *nodes, tensors=tensors)


def two_kernels():
    pool = node("AveragePool", "big", "x", kernel_shape=[1, 1])
    pool.attribute.append(helper.make_attribute("kernel_shape", [1000, 1000]))
    return square(2000, pool)


def convolution(operator="Conv", **settings):
    return generator(node(operator, "snr_db w", "x", **settings), tensors=[ones("w", 1, 1, 3)])


def short_of_data():
    tensor = ones("w", 1)
    tensor.dims[0] = 1_000_000
    return generator(node("Relu", "w", "x"), tensors=[tensor])


def nested():
    inner = b""
    for _ in range(2000):
        inner = field(1, field(5, field(6, inner)))  # a node's attribute's graph
    return field(7, inner)


def not_text():
    model = generator(node("Relu", "snr_db", "x"))
    model.graph.input.add(name="AAAA")
    model.graph.input.add(name="other")
    return model.SerializeToString().replace(b"AAAA", b"\xff\xfe\xfd\xfc")


HOSTILE = {
    "loop": (endless_loop, "operator 'Loop'"),
    "cycle": (lambda: generator(node("Relu", "y", "x"), node("Relu", "x", "y")), "not a valid"),
    "recursive function": (recursive_function, "beyond standard"),
    "graph beside a number": (graph_beside_a_number, "unusual setting"),
    "custom operator": (lambda: generator(node("Relu", "snr_db", "x", domain="a")), "operator"),
    "old operator set": (lambda: generator(opset=7), "operator set"),
    "weights on disk": (lambda: generator(tensors=[on_disk("w")]), "another file"),
    "constant on disk": (
        lambda: generator(node("Constant", "", "x", value=on_disk("w"))),
        "another file",
    ),
    "sparse constant on disk": (sparse_on_disk, "unusual setting"),
    "filled shape": (
        lambda: generator(node("ConstantOfShape", "s", "x"), tensors=[integers("s", [1 << 40])]),
        "operator 'ConstantOfShape'",
    ),
    "outer sum": (outer_sum, "memory"),
    "outer sum said to be small": (
        lambda: outer_sum(declared=[helper.make_tensor_value_info("x", FLOAT, [1, 1])]),
        "memory",
    ),
    "doubling length": (doubling_length, "memory"),
    "doubling axes": (doubling_axes, "integers"),
    "many axes": (many_axes, "axes"),
    "empty and vast": (
        lambda: generator(node("Relu", "w", "x"), tensors=[ones("w", 0, 1 << 28, 1 << 28)]),
        "empty",
    ),
    "computed shape": (
        lambda: generator(
            node("Mul", "s s", "t"), node("Reshape", "snr_db t", "x"), tensors=[integers("s", [9])]
        ),
        "integers",
    ),
    "integer overflow": (
        lambda: generator(
            node("Div", "a b", "x"), tensors=[integers("a", [-(1 << 63)]), integers("b", [-1])]
        ),
        "integers",
    ),
    "arithmetic on bytes": (
        lambda: generator(node("Div", "w w", "x"), tensors=[in_bytes("w", 4)]),
        "integers",
    ),
    "cast to integers": (
        lambda: generator(node("Cast", "snr_db", "x", to=onnx.TensorProto.INT64)),
        "integers",
    ),
    "bytes expanded many times": (
        lambda: generator(
            *(node("Cast", "w", f"x{i}", to=FLOAT) for i in range(10)),
            tensors=[in_bytes("w", 55 << 20)],
        ),
        "memory",
    ),
    "matrix product": (lambda: square(3000, node("MatMul", "big big", "x")), "computing"),
    "wide pool": (
        lambda: square(2000, node("AveragePool", "big", "x", kernel_shape=[30, 30])),
        "computing",
    ),
    "many passes": (lambda: square(5000, node("Max", "a b " * 32, "x")), "computing"),
    "two kernels": (two_kernels, "unusual setting"),
    "no stride": (lambda: convolution(strides=[0]), "unusual setting"),
    "no groups": (lambda: convolution(group=0), "unusual setting"),
    "negative padding": (lambda: convolution(pads=[-9, 0]), "unusual setting"),
    "stated output": (lambda: convolution("ConvTranspose", output_shape=[9]), "unusual setting"),
    "unknown setting": (lambda: convolution(turbo=1), "not a valid"),
    "index out of range": (
        lambda: graph(
            [node("Gather", "snr_db rows", "inferred", axis=1)], [integers("rows", [7] * 40)]
        ),
        "does not run",
    ),
    "short of data": (short_of_data, "size that it states"),
    "wrong output": (lambda: graph([node("Relu", "snr_db", "inferred")]), "wrong shape"),
    "shadowed input": (lambda: generator(tensors=[ones("snr_db", 1)]), "name of their own"),
    "no output": (lambda: generator(node("Relu", "snr_db", "")), "inputs or outputs"),
    "nested": (nested, "nested"),
    "many nodes": (
        lambda: generator(*(node("Relu", "snr_db", f"x{i}") for i in range(2000))),
        "2000 parts",
    ),
    "flood of nodes": (lambda: field(7, field(1, b"") * 5_000_000), "too large"),
    "flood of integers": (lambda: field(7, field(5, field(7, bytes(25 << 20)))), "too large"),
    "huge": (lambda: generator(tensors=[ones("w", 15 << 20)]), "too large"),
    "names that are not text": (not_text, "not a valid"),
    "noise": (lambda: noise(1).tobytes(), "not a valid"),
}


def test_the_graph_that_the_others_spoil_is_accepted():
    try_out(speaker_model(generator()))
    _, shapes = vet(convolution(strides=[2]).SerializeToString(), OFFERED)
    assert shapes == {"inferred": (1, 40, 960)}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_graph_is_refused_with_its_reason(name):
    build, reason = HOSTILE[name]
    with pytest.raises(UnsafeGraph, match=reason):
        try_out(speaker_model(build()))


def test_a_damaged_graph_is_refused_or_runs():
    sound = convolution(strides=[2], pads=[1, 1], dilations=[1], group=1).SerializeToString()
    rng, refused = np.random.default_rng(0), 0
    for _ in range(500):
        damaged = bytearray(sound)
        damaged[rng.integers(len(sound))] = rng.choice([0, 1, 2, 0x7F, 0xFF, rng.integers(256)])
        try:
            try_out(speaker_model(bytes(damaged)))
        except UnsafeGraph:
            refused += 1
    assert 0 < refused < 500


@pytest.fixture
def eve(tmp_path):
    return f2seal.create_identity("Eve", passphrase=None, home=tmp_path / "eve")


def registration(identity, hostile, path):
    f2seal.register(identity, speaker_model(hostile)).save(path)
    return path


@pytest.mark.parametrize("name", ["loop", "weights on disk", "outer sum", "index out of range"])
def test_trust_add_refuses_it_and_adds_nothing(name, eve, tmp_path):
    build, reason = HOSTILE[name]
    sound = registration(eve, generator(), tmp_path / "sound.f2reg")
    hostile = registration(eve, build(), tmp_path / "hostile.f2reg")
    assert reason in run("trust", "add", sound, hostile, expect=2)
    assert f2seal.TrustStore().signers() == []
    run("trust", "add", sound)


@pytest.fixture
def sealed_under(eve, tmp_path, monkeypatch):
    """Its signer's own program vets nothing."""

    def seal(hostile):
        def attest(blocks, **_):
            return (Attestation(b"evidence", bytes([32, 0, 32, 127] * 5)) for _ in blocks)

        path = registration(eve, hostile, tmp_path / "eve.f2reg")
        take = write_wav(tmp_path / "take.wav", noise(3, rate=48_000), rate=48_000)
        with monkeypatch.context() as patch:
            patch.setattr(examine, "attest", attest)
            f2seal.seal(take, eve)
        return take, path

    return seal


@pytest.mark.parametrize("name", ["loop", "weights on disk", "outer sum", "nested"])
def test_check_gives_an_error(name, sealed_under):
    build, reason = HOSTILE[name]
    take, path = sealed_under(build())
    assert codes(f2seal.check(take, registrations=[path])) == ["speaker.unexaminable"]
    said = run("check", take, "--registration", path, expect=2)
    assert said.startswith("ERROR") and reason in said


def test_without_the_speaker_no_graph_is_even_parsed(sealed_under):
    take, path = sealed_under(endless_loop())
    script = (
        "import atexit, sys; from f2seal_cli.main import main\n"
        "heavy = {'numpy', 'onnx', 'onnxruntime', 'typst', 'jinja2'}\n"
        "atexit.register(lambda: print(heavy & set(sys.modules))); main()"
    )
    command = [sys.executable, "-c", script, "check", take, "--no-speaker", "--registration", path]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "speaker not examined" in printed and printed.endswith("set()\n")


@pytest.mark.parametrize(("operator", "status"), [("Add", "live"), ("Div", "inconclusive")])
def test_a_cue_that_is_not_finite_shows_nothing_live(subject, operator, status):
    nodes = [
        node("AveragePool", "snr_db", "clarity", kernel_shape=[8], strides=[8]),
        node("Sub", "clarity clarity", "zero"),
        node(operator, "clarity zero", "cues"),
    ]
    verifier = graph(nodes, outputs="cues clarity").SerializeToString()
    model = replace(speaker_model(generator()), verifier=verifier)
    assert examine_clip(blocks_of(subject.capture(Case.HONEST, 5)), RATE_HZ, model).status == status
