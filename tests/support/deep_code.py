"""Java that is as deep as it is long. Each shape takes its depth, and gives a whole file."""

from support.scripted import CURSOR

USE = f"\nint n = last.{CURSOR}"


def _method(body, members=""):
    return (
        f"import java.util.*;\nimport java.util.function.*;\n{members}\n"
        "class A {\nA a; static A b; String s; A[] all;\nA f(A x) { return x; }\n"
        f"void g(boolean c, int i) {{\n{body}\n}}\n}}\n"
    )


def _lines(line, count):
    return "".join(line.format(i=i, next=i + 1) + "\n" for i in range(count))


def _nested(opening, inner, closing, count):
    return f"{opening}\n" * count + inner + f"\n{closing}" * count


def _var(value):
    return _method(f"var last = {value};{USE}")


def _vars(value, count):
    chain = _lines(f"var v{{next}} = {value};", count)
    return _method(f"var v0 = s;\n{chain}var last = v{count};{USE}")


def _generic(inner, count):
    return _nested("List<", inner, ">", count)


SHAPES = {
    "calls": lambda n: _method("int n = s" + "\n.concat(s)" * n + f".{CURSOR}"),
    "calls below": lambda n: _method(f"int n = {CURSOR}\ns" + "\n.concat(s)" * n + ";"),
    "calls after": lambda n: _method(f"s = s.concat(s.{CURSOR})" + "\n.concat(s)" * n + ";"),
    "builder": lambda n: _method("new StringBuilder()" + "\n.append(s)" * n + f"\n    {CURSOR}"),
    "streams": lambda n: _var("List.of(s).stream()" + "\n.map(x -> x.trim())" * n),
    "fields": lambda n: _var("a" + "\n.a" * n + ".s"),
    "static fields": lambda n: _var("A" + "\n.b" * n + ".s"),
    "elements": lambda n: _var("a" + "\n.all[0]" * n + ".s"),
    "sums": lambda n: _var("s" + "\n+ s" * n),
    "in a sum": lambda n: _method("s = s" + "\n+ s" * n + f" + s.{CURSOR}"),
    "patterns": lambda n: _method(
        "if (c\n" + _lines("&& a instanceof Object x{i}", n) + f" && x0.{CURSOR}) {{}}"
    ),
    "casts": lambda n: _var("(String)\n" * n + "s"),
    "negations": lambda n: _method("c = " + "!\n" * n + f"s.{CURSOR}"),
    "parentheses": lambda n: _var(_nested("(", "s", ")", n)),
    "arguments": lambda n: _var(_nested("f(", "a", ")", n) + ".s"),
    "assignments": lambda n: _var("s =\n" * n + "s"),
    "conditionals": lambda n: _var("c ? s :\n" * n + "s"),
    "in a conditional": lambda n: _method("i = " + "c ? 1 :\n" * n + f"s.{CURSOR}"),
    "else if": lambda n: _method(
        "int k;\n" + "if (c) k = 1; else\n" * n + f"k = 2;\n    {CURSOR}\ni = k;"
    ),
    "in an else if": lambda n: _method("if (c) i = 1; else\n" * n + f"i = s.{CURSOR}"),
    "blocks": lambda n: _method(f"int k;\n{_nested('{', 'k = 1;', '}', n)}\n    {CURSOR}\ni = k;"),
    "tries": lambda n: _method(
        f"int k;\n{_nested('try {', 'k = 1;', '} finally {}', n)}\n    {CURSOR}\ni = k;"
    ),
    "initialisers": lambda n: _method(
        f"int{'[]' * n} k = {_nested('{', f's.{CURSOR}', '}', min(n, 190))};"
    ),
    "switches": lambda n: _method(
        f"i = {_nested('switch (i) { default ->', f's.{CURSOR};', '};', min(n, 190))}"
    ),
    "curried lambdas": lambda n: _method(f"Object o = {_lines('x{i} ->', n)} x0.{CURSOR}"),
    "nested lambdas": lambda n: _var(
        _lines("Optional.of(s).map(x{i} ->", n) + "x0" + "\n).get()" * n
    ),
    "vars": lambda n: _vars("v{i}.trim()", n),
    "doubling vars": lambda n: _vars("Map.of(v{i}, v{i})", n),
    "a doubled type": lambda n: SHAPES["doubling vars"](n).replace(
        f"int n = last.{CURSOR}", f"last.put({CURSOR});"
    ),
    "growing vars": lambda n: _vars("List.of(v{i})", n),
    "dimensions": lambda n: _method(f"int{'[]' * n} last = null;\nlast = last.{CURSOR}"),
    "generics": lambda n: _method(
        f"{_generic('String', n)} one = null;\n{_generic('Long', n)} other = {CURSOR}"
    ),
    "superclasses": lambda n: _method(
        f"C0 last;{USE}", _lines("class C{i} extends C{next} {{}}", n)
    ),
    "inherited classes": lambda n: _method(
        f"C0 last;{USE}", _lines("class C{i} extends C{next}.I {{ static class I {{}} }}", n)
    ),
    "a cycle": lambda n: _method(
        f"C0<String> last;{USE}",
        _lines("class C{i}<T> extends C{next}<T> {{}}", n)
        + f"class C{n}<T> extends C0<Map<T, T>> {{}}",
    ),
    "expansive inheritance": lambda n: _method(
        f"C<String> one = null;\nN<? super C<String>> other = {CURSOR}",
        "interface N<T> {}\nclass C<T> implements N<N<? super C<C<T>>>> {}",
    ),
    "qualified names": lambda n: _method("A" + "\n.B" * n + f" last;{USE}"),
    "imports": lambda n: _method(f"B last;{USE}", "import A" + "\n.B" * n + ";"),
    "anonymous classes": lambda n: _method(
        _nested("new A() { void h() {", f"int n = s.{CURSOR}", "} };", min(n, 95))
    ),
}
