"""The bindings declare what cullbench.h does. This reads the sources, so it needs no compiler;
tests/ports runs them. To bind a new call, add its line to each binding and to its example."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"

# Every other call for engines must be bound. These serve files, and cullers from outside.
UNBOUND = re.compile(r"cb_dump_|cb_scene_loaded")
# Structs that only cullers look into.
OPAQUE = re.compile(r"job")
# Enumerations that appear only as bytes in an array.
EXTRA_ENUMS = {"block_class"}
SCALARS = {
    **{"int32_t": "i32", "uint32_t": "i32", "uint64_t": "i64", "size_t": "size", "float": "f32"},
    **{"double": "f64", "char": "u8", "uint8_t": "u8", "bool": "bool", "void": "void"},
}


class Interface:
    """Functions as lists of types, structs as lists of (type, name, count), and enumerations."""

    def __init__(self):
        self.functions, self.structs, self.enums = {}, {}, {}


def snake(name):
    name = re.sub(r"^(Cull|Native)(?=[A-Z])", "", name)  # C#'s way round engines' own names
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def items(text, separator=","):
    return [item.strip() for item in text.split(separator) if item.strip()]


def read(name):
    return re.sub(r"/\*.*?\*/|(?<!:)//[^\n]*", "", (SOURCE / name).read_text(), flags=re.DOTALL)


def read_header(text):
    """The bound functions, and the types that they reach."""
    text = text[: text.index("typedef uint16_t cb_block;")]  # the part for engines
    text = re.sub(r"\w+ \(\*(\w+)\)\(.*?\);", r"void *\1;", text)  # pointers to functions
    numbers = dict(re.findall(r"#define (\w+) (\d+)", text))
    enums = dict(re.findall(r"typedef enum cb_(\w+) \{(.*?)\}", text, re.DOTALL))
    structs = dict(re.findall(r"typedef struct cb_(\w+) \{(.*?)\}", text, re.DOTALL))
    header = Interface()

    def kind(declaration, is_pointer):
        name = declaration.replace("const ", "").split()[0]
        own = name.removeprefix("cb_")
        if own in enums:
            assert "=" not in enums[own], "this test takes enumerators to count up from 0"
            header.enums[own] = [item.removeprefix("CB_").lower() for item in items(enums[own])]
        if own in structs and not OPAQUE.fullmatch(own) and own not in header.structs:
            header.structs[own] = [m for line in items(structs[own], ";") for m in members(line)]
        return "ptr" if is_pointer else "i32" if own in enums else SCALARS.get(name, own)

    def members(line):
        for item in items(line):
            name, count = re.search(r"(\w+)(?:\[(\w+)\])?$", item).groups("1")
            yield kind(line, "*" in item), name, int(numbers.get(count, count))

    for result, name, parameters in re.findall(
        r"^CB_API ([^(]*?)(\w+)\((.*?)\);", text, re.M | re.S
    ):
        if not UNBOUND.match(name):
            types = [result, *items(parameters.replace("[", "*"))]
            header.functions[name] = [kind(each, "*" in each) for each in types]
    for name in ["error", *EXTRA_ENUMS]:
        kind(f"cb_{name}", False)
    return header


def read_csharp(text):
    scalars = {"int": "i32", "uint": "i32", "ulong": "i64", "uintptr": "size", "float": "f32"}
    scalars |= {"double": "f64", "intptr": "ptr", "void": "void"}
    binding = Interface()
    for name, body in re.findall(r"enum (\w+)[^{]*\{(.*?)\}", text):
        binding.enums[snake(name)] = [snake(item) for item in items(body)]

    def kind(name):
        if snake(name) in binding.enums:
            return "i32"
        return "bool" if name == "byte" else scalars.get(name.lower(), snake(name))

    fields = r"((?:\s*public \w+ [\w, ]+;)+)"
    arrays = {}
    for size, name, body in re.findall(
        rf"(?:Size = (\d+)\)\] )?public struct (\w+)\s*\{{{fields}", text
    ):
        members = []
        for type_name, names in re.findall(r"public (\w+) ([^;]+)", body):
            element, count = arrays.get(type_name, (kind(type_name), 1))
            members += [(element, snake(member), count) for member in items(names)]
        if name[-1].isdigit():
            arrays[name] = ("u8", int(size)) if size else (members[0][0], len(members))
        else:
            binding.structs[snake(name)] = members
    for result, name, parameters in re.findall(r"extern (\w+) (\w+)\((.*?)\);", text):
        binding.functions[name] = [kind(result)] + [
            "ptr" if re.match(r"(ref|out) |\w+\[", item) else kind(item.split()[0])
            for item in items(parameters)
        ]
    return binding


def read_java(text):
    binding = Interface()
    for name, body in re.findall(r"enum (\w+) \{(.*?)\}", text):
        binding.enums[snake(name)] = items(body.lower())
    for name, body in re.findall(r"(\w+) = struct\((.*?\))\)", text, re.DOTALL):
        fields = re.findall(r'field\((\w+), "(\w+)"(?:, (\d+))?\)', body)
        binding.structs[name.lower()] = [(t.lower(), n, int(count or 1)) for t, n, count in fields]
    for name, result, rest in re.findall(r'(\w+) = function\((\w+), "\1"(.*?)\)', text):
        binding.functions[name] = items(f"{result}{rest}".lower())
    return binding


def read_javascript(text):
    binding = Interface()
    for name, body in re.findall(r"export const (\w+) = \{(.*?)\}", text):
        values = {int(value): key.lower() for key, value in re.findall(r"(\w+): (\d+)", body)}
        binding.enums[snake(name)] = [values.get(i) for i in range(len(values))]
    for name, body in re.findall(r'^  (\w+): "(.*)",$', text, re.MULTILINE):
        if name.startswith("cb_"):
            binding.functions[name] = body.split()
        else:
            fields = [[*item.split(), 1] for item in items(body)]
            binding.structs[name] = [(field[0], field[1], int(field[2])) for field in fields]
    return binding


READERS = {
    "Cullbench.cs": read_csharp,
    "Cullbench.java": read_java,
    "cullbench.mjs": read_javascript,
}


@pytest.mark.parametrize("part", ["functions", "structs", "enums"])
@pytest.mark.parametrize("name", READERS)
def test_a_binding_declares_what_the_header_does(name, part):
    header = read_header(read("cullbench.h"))
    assert header.functions["cb_scene_remove"] == ["void", "ptr", "chunk_pos"]
    assert getattr(READERS[name](read(f"bindings/{name}")), part) == getattr(header, part)


@pytest.mark.parametrize("name", READERS)
def test_a_binding_wraps_each_call_that_it_declares(name):
    text = read(f"bindings/{name}")
    called = re.findall(r"(?:Native|c)\.(cb_\w+)|(cb_\w+)\.invokeExact", text)
    assert set(map("".join, called)) == set(READERS[name](text).functions)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("bool still_hides,", "int32_t still_hides,"),
        ("uint32_t id_bytes;", "uint32_t id_bytes, flags;"),
        ("#define CB_SIDES 6", "#define CB_SIDES 7"),
        ("CB_ERR_IO,", "CB_ERR_NEW, CB_ERR_IO,"),
        (
            "CB_API void cb_view_reset",
            "CB_API void cb_view_new(cb_view *v);\nCB_API void cb_view_reset",
        ),
    ],
)
def test_a_change_to_the_header_is_noticed(old, new):
    text = read("cullbench.h")
    assert vars(read_header(text.replace(old, new))) != vars(read_header(text))
