use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::guess_defined_name;
use crate::outline::{Effort, Language, Outline, checks};

/// Each definition as `name first-last`, behind a dot for each that holds it.
fn outline(file_name: &str, text: &str) -> String {
    let language = Language::of(file_name.as_bytes(), text.as_bytes());
    let outline = Outline::of(language, text.as_bytes(), Effort::LayoutOnly, &|| false).unwrap();
    let shown = outline.definitions.iter().enumerate();
    let shown = shown.map(|(index, it)| {
        format!("{}{} {}-{}", ".".repeat(outline.depth(index)), it.name, it.first_line, it.end_line)
    });
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_definition_runs_from_its_annotations_to_its_closing_bracket() {
    let text = "class A(\n  val x: Int,\n) : B {\n  @Test\n  fun <T> List<T>.größe(): Int =\n    1\n\n  fun `adds up`() {\n    run(x) {\n    }\n  }\n}\n";
    assert_eq!(outline("a.kt", text), "A 1-12, .größe 4-6, .adds up 8-11");
    let text = "extension A {\n  public init?(x: Int)\n  {\n#if os(iOS)\n    f()\n#endif\n  }\n  static func == (a: A) -> Bool { true }\n}";
    assert_eq!(outline("a.swift", text), "A 1-9, .init 2-7, .== 8-8");
}

#[test]
fn end_closes_a_definition_in_the_languages_that_have_it() {
    let text =
        "local function a()\n  if x then\n  end\nend\nfunction M:b() return 1 end\nfunc = function()\n  d()\nend\n";
    assert_eq!(outline("a.lua", text), "a 1-4, b 5-5, func 6-8");
    let text = "defmodule A.B do\n  def ok?(x), do: x\n  def f do\n    1\n  rescue\n    _ -> 2\n  end\n  test \"süß\" do\n    1\n  end\nend\n";
    assert_eq!(outline("a.ex", text), "A.B 1-11, .ok? 2-2, .f 3-7, .süß 8-10");
}

#[test]
fn strings_and_comments_hold_no_code() {
    for (name, inside) in [
        ("a.kt", "  /* /* */\nfun g() {\n*/"),
        ("a.kt", "  val s = \"\"\"\n}\nfun g() {\"\"\""),
        ("a.swift", "  a(\"\\(b(\"{\"))\")\n  // }\n  c()"),
        ("a.sh", "  cat <<EOF\n}\nEOF"),
        ("a.js", "  a(/[`{]/)\n  b(`\n}`)"),
        ("a.rs", "  a::<'a>('{');\n  b(\"\n}\");"),
    ] {
        assert_eq!(
            outline(name, &format!("function f() {{\n{inside}\n}}\nfunction h() {{}}\n")),
            "f 1-5, h 6-6",
            "{inside}"
        );
    }
}

#[test]
fn type_parameters_may_span_lines_and_have_defaults() {
    let text = "function größe<\n  T extends { a: 1 },\n>(a: T) {\n  b()\n}\nclass C {\n  public d<T = false>(e: T) {\n  }\n}\n";
    assert_eq!(outline("a.ts", text), "größe 1-5, C 6-9, .d 7-8");
    assert_eq!(outline("a.rs", "fn a<\n    T,\n>(\n    b: T,\n) {\n    c();\n}\n"), "a 1-7");
}

#[test]
fn a_signature_defines_only_if_a_body_follows() {
    assert_eq!(
        outline("a.m", "int a(void);\nstatic int\nb(int x,\n  int y)\n{\n\teach(x) {\n\t}\nout:\n\tc(x);\n}\n"),
        "b 3-10"
    );
    assert_eq!(outline("a.js", "class A {\n  #b() {\n    this.#c()\n  }\n}\n"), "A 1-5, .#b 2-4");
    assert_eq!(outline("a.dart", "class A {\n  int b() => 1;\n  void c();\n}\n"), "A 1-4, .b 2-2");
    assert_eq!(
        outline("tool", "#!/bin/bash\nmy-task() {\n  case $1 in\n  a) b ;;\n  esac\n}\ncatch()\n{\n}\n"),
        "my-task 2-6, catch 7-9"
    );
}

#[test]
fn a_missing_bracket_costs_only_its_own_definition() {
    assert_eq!(outline("a.kt", "fun a() {\n  if (x) {\n}\nfun b() {\n  c()\n}\n"), "a 1-3, b 4-6");
    assert_eq!(outline("a.kt", "fun a() {\n  b(\"${c(\n  )}\")\n  d()\n}\nfun e() {}\n"), "a 1-5, e 6-6");
}

#[test]
fn a_minified_or_unindented_file_has_no_wrong_definition() {
    assert_eq!(outline("a.js", &"function a(){b()}".repeat(99)), "");
    assert_eq!(outline("a.json", "{\"a\":{\"b\":[1]}}"), "");
    assert_eq!(outline("a.lua", "function a()\nif x then\nb()\nend\nend\n"), "");
    assert_eq!(outline("a.kt", "fun a() {\nif (x) {\nb()\n}\n}\n"), "a 1-5");
    assert_eq!(outline("NOTES", "class is over\nfunction follows form\n"), "");
}

#[test]
fn configuration_has_sections() {
    assert_eq!(
        outline("a.yml", "a:\n- b:\n    c: 1\n  d: |\n    e:\n      f\n\"ü\":\n  g: 1 # h:\n"),
        "a 1-6, .b 2-3, .d 4-6, ü 7-8"
    );
    assert_eq!(
        outline("a.json", "{\n \"a\": [\n  {\n   \"b\": {\n    \"c\": \"{\"\n   }\n  }\n ]\n}"),
        "a 2-8, .b 4-6"
    );
    assert_eq!(outline("a.toml", "[a]\nb = [\n  [1]\n]\n\n[[c.d]]\ne = 1\n"), "a 1-4, c.d 6-7");
    assert_eq!(
        outline("a.tf", "variable \"a\" {\n  tags = {\n    b = \"${c}\"\n  }\n}\n"),
        "variable \"a\" 1-5, .tags 2-4"
    );
    assert_eq!(
        outline("a.css", "@media print\n{\n  a[b], c:hover {\n    d: url(http://e);\n  }\n}\n"),
        "@media print 1-6, .a[b], c:hover 3-5"
    );
    assert_eq!(outline("a.xml", "<a>\n<!-- <b>\n-->\n<c id=\"d>\">\n<br>\n</c>\n</a>\n"), "a 1-7, .c d> 4-6");
}

#[test]
fn sql_has_what_it_creates() {
    let text = "CREATE TABLE IF NOT EXISTS s.\"a\" (\n  x int\n);\ncreate function b() returns int as $$\nbegin\n  return 1;\nend;\n$$ language plpgsql;\nselect 1;\n";
    assert_eq!(outline("a.sql", text), "a 1-3, b 4-8");
}

#[test]
fn a_component_has_the_definitions_of_its_scripts() {
    assert_eq!(outline("a.vue", "<p>it's `</p>\n<script lang=\"ts\">\nfunction a() {\n}\n</script>\n"), "a 3-4");
    assert_eq!(outline("a.astro", "---\nconst a = () => {\n}\n---\n<p>function b() {}</p>\n"), "a 2-3");
}

fn guess<'a>(file_name: &str, line: &'a str) -> Option<&'a str> {
    guess_defined_name(Language::of(file_name.as_bytes(), b""), line.as_bytes()).map(|name| &line[name])
}

#[test]
fn the_guess_finds_the_name_in_the_first_line_of_a_definition() {
    for (name, line) in [
        ("a.go", "func (s *Store) total(item Item) error {"),
        ("a.rs", "    pub(crate) async fn total<T>(x: T) {"),
        ("a.ts", "export default class total extends Base {"),
        ("a.ts", "export const total = 3"),
        ("a.ts", "  const total = async () => {"),
        ("a.c", "static struct page *total(gfp_t flags,"),
        ("a.c", "static __alloc_size(1) void *total(size_t size)"),
        ("a.c", "struct total {"),
        ("a.c", "#define total(x) (x)"),
        ("a.ts", "  total(a, b) {"),
        ("a.java", "    public List<String> total(int a)"),
        ("a.py", "total = 3"),
    ] {
        assert_eq!(guess(name, line), Some("total"), "{line}");
    }
}

#[test]
fn the_guess_finds_none_in_a_use() {
    for (name, line) in [
        ("a.go", "\tif total(x) {"),
        ("a.c", "\treturn total(x)"),
        ("a.go", "\tx := total(y)"),
        ("a.go", "\tfunc(x int) total {"),
        ("a.c", "\tstruct total *next;"),
        ("a.c", "int total(void);"),
        ("a.go", "// func total() {"),
        ("a.ts", "describe('total', () => {"),
        ("a.ts", "  const total = 3"),
        ("a.kt", "  total(a) {"),
        ("a.c", "total()"),
        ("a.c", ""),
    ] {
        assert_eq!(guess(name, line), None, "{line}");
    }
}

/// Parts of every form of file.
const FRAGMENTS: &str = concat!(
    "fun |function |def |class |impl |const |init|it(|end|a|__a|a.b|@|=>| = |: |- |create table |begin|#!/bin/sh|#define |",
    "\n|\n  |\n\t|\r|\0|\x01|\\| |{|}|(|)|[|]|<|>|:|;|,|*|\"|'|`|\"\"\"|/*|*/|//|/|#|--|[[|]]|$$|${|<<A|\nA\n|",
    "<a|</a>|<script>|</script>|<!--|---\n|é|检查订单|😀|\u{2028}|\u{FEFF}",
);

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_has_a_well_formed_outline(
        language in 12..39_usize,
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS.split('|').collect::<Vec<_>>()), 1..30),
    ) {
        checks::check_outline(language, parts.concat().as_bytes(), 0);
    }
}
