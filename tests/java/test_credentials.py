"""Every key here is made up, and is put together so that no scanner takes this file for a leak."""

import pytest

from jdrift.completion.completer import Completer
from jdrift.completion.request import Request
from jdrift.index.project_index import ProjectIndex
from jdrift.java.credentials import without_credentials
from jdrift.scoring.masking import masked_methods
from jdrift_eval.bench.suites import open_suite
from jdrift_training.adapt.code import JavaFile, SourceRepository
from jdrift_training.adapt.training_data import TrainingData
from jdrift_training.adapt.training_files import read_training_files
from jdrift_training.dataset.cases import Origin
from jdrift_training.dataset.records import Part
from jdrift_training.finetune.examples import ExampleWriter
from jdrift_training.nlm.projects import Project
from support.scripted import VOCABULARY, ScriptedModel, in_a_method, write_files

ACCESS_KEY = "AKIA" + "QWERTYUIOPASDFGH"


@pytest.mark.parametrize(
    ("code", "secret"),
    [
        ('client.use("⟦⟧");', ACCESS_KEY),
        ('call("⟦⟧");', "ghp_" + "a1B2" * 9),
        ('call("⟦⟧");', "xoxb-" + "1234-5678-abcdef"),
        ('call("⟦⟧");', "wJalrXUtnFEMI/K7MDENG" + "/bPxRfiCYzq8Lk2vHs4"),
        ('call("⟦⟧");', "9f86d081884c7d65" + "9a2feaa0c55ad015"),
        ('String dbPassword = "⟦⟧";', "correct horse"),
        ('char[] secret =\n "⟦⟧".toCharArray();', "hunter2"),
        ('source.setPassword("⟦⟧");', "hunter2"),
        ('options.put("password", "⟦⟧");', "hunter2"),
        ('if ("⟦⟧".equals(user.password)) {}', "hunter2"),
        ('if (password.equals("⟦⟧")) {}', "hunter2"),
        ('String API_TOKEN = "⟦⟧";', "t0k3n-4-the-api"),
        ('DriverManager.getConnection(url, "root", "⟦⟧");', "hunter2"),
        ('open("⟦⟧");', "jdbc:mysql://db/shop?user=root&password=hunter2"),
        ('open("⟦⟧");', "https://root:hunter2@db.example/"),
        ('String keyStorePassword = "⟦⟧";', "changeit"),
        ('String TOKEN_SECRET = "⟦⟧";', "correct horse"),
        ('String PASS = "⟦⟧";', "hunter2"),
        ('String password = // for the staging server\n "⟦⟧";', "hunter2"),
        ('String password = "⟦⟧"\n + "⟦⟧";', "hunter2"),
        ('String password = isLocal() ? "⟦⟧" : "⟦⟧";', "hunter2"),
        ('String[] passwords = {"⟦⟧", "⟦⟧"};', "hunter2"),
        ('options.put(Context.SECURITY_CREDENTIALS, "⟦⟧");', "hunter2"),
        ('options.put(SSL_KEYSTORE_PASSWORD_CONFIG, "⟦⟧");', "hunter2"),
        ('user.password(encoder.encode("⟦⟧"));', "hunter2"),
        ('keyStore.load(in, "⟦⟧".toCharArray());', "hunter2"),
        ('Algorithm.HMAC256("⟦⟧");', "hunter2"),
        ('getConnection(url(), "root", "⟦⟧");', "hunter2"),
        ('getConnection("jdbc:sqlserver://db;databaseName=shop", "sa", "⟦⟧");', "hunter2"),
        ('@Value("⟦⟧") String value;', "${db.password:hunter2}"),
        ('open("⟦⟧");', "redis://:hunter2@cache:6379"),
        ('open("⟦⟧");', "jdbc:oracle:thin:scott/hunter2@db:1521:shop"),
        ('run("⟦⟧");', "CREATE USER ada IDENTIFIED BY 'hunter2'"),
        ('run("⟦⟧");', 'PlainLoginModule required password=\\"hunter2\\";'),
        ('String getPassword() { return "⟦⟧"; }', "hunter2"),
        ('char[] password() throws E {\n check();\n return "⟦⟧".toCharArray(); }', "pw"),
        ('String getSecret(@A(1) int a) { if (a > 0) { return "⟦⟧"; } return "⟦⟧"; }', "hunter2"),
        ('Optional<String> apiKey() { return Optional.of("⟦⟧"); }', "hunter2"),
        ('Supplier<String> password = () -> "⟦⟧";', "hunter2"),
        ('String password() default "⟦⟧";', "hunter2"),
        ('void open(@DefaultValue("⟦⟧") @NotNull String password) {}', "hunter2"),
        ('void open(@Param(defaultValue = "⟦⟧") String dbPassword, int port) {}', "hunter2"),
        ('String password = Optional.ofNullable(given).orElse("⟦⟧");', "hunter2"),
        ('String password = System.getProperty("db", "⟦⟧");', "hunter2"),
        ('@Value("⟦⟧") String value;', "${db.password:${DB_PW:swordfish}}"),
        ('load("⟦⟧");', "password: x"),
        ('load("⟦⟧");', "user: ada\\npassword: swordfish\\nport: 1"),
        ('load("⟦⟧");', "user: ada password: swordfish host: db"),
        ('load("⟦⟧");', "a=b\\ndb.password = swordfish"),
        ('load("⟦⟧");', "<password>swordfish</password>"),
        ('run("⟦⟧");', "mysql --password swordfish"),
        ('@Value("⟦⟧") String url;', "${db.url:${db.password:swordfish}}"),
        ('@Value("⟦⟧") String url;', "${db.url}?password=swordfish"),
        ('header("Authorization", "⟦⟧");', "Basic dXNlcjpodW50ZXIy0=="),
    ],
)
def test_a_credential_is_emptied(code, secret):
    assert without_credentials(code.replace("⟦⟧", secret)) == code.replace("⟦⟧", "")


@pytest.mark.parametrize(
    "comment",
    [
        f"/* use {ACCESS_KEY} */",
        '// password = "hunter2";',
        "// password: swordfish",
        "// password = swordfish",
    ],
)
def test_a_comment_with_a_credential_is_dropped(comment):
    assert without_credentials(f"a();{comment}\nb();") == "a(); \nb();"


@pytest.mark.parametrize(
    "code",
    [
        'String getPassword() {\n ⟦// return "hunter2";⟧\n return a; }',
        '// String password =\n⟦//  "hunter2";⟧',
    ],
)
def test_switched_off_code_is_read_with_the_code_around_it(code):
    text = code.replace("⟦", "").replace("⟧", "")
    assert without_credentials(text) == code[: code.index("⟦")] + " " + code[code.index("⟧") + 1 :]


def test_a_text_block_with_a_credential_is_emptied():
    assert without_credentials('a("""\n {"password": "hunter2"}\n """);') == 'a("");'


@pytest.mark.parametrize(
    "code",
    [
        'if (token.equals("class")) {}',
        'new Tokenizer("10.0.0.1/20");',
        'String key = "user.name";',
        'String password = "${db.password}";',
        '@Value("${server.port:8080}") int port;',
        'requireNonNull(password, "it is missing");',
        'getConnection("jdbc:h2:mem:shop");',
        'String query = "where password=\'" + password + "\' and active";',
        'void reset(String password) { log("starting"); }',
        'throw new IllegalStateException("The password is wrong");',
        'load("org.springframework.security.core.userdetails.UserDetailsService");',
        'void setPassword(String p) { a = p; } String getName() { return "ada"; }',
        'String getKey() { return "user.name"; }',
        'void open(@RequestParam("password") String password) {}',
        'void open(@DefaultValue("ada") String user, String password) {}',
        'log("Bad password: too short"); log("password: {}", a); ask("Password: ");',
        'fail("Unexpected token: EOF"); query("update a set password = :password");',
        'parse("18446744073709551615"); // the password of a user',
    ],
)
def test_ordinary_text_stays(code):
    assert without_credentials(code) == code


@pytest.fixture
def project(tmp_path):
    leaking = (
        f'    void g() {{\n        s3.use("{ACCESS_KEY}");\n        s3.close(now, 1);\n    }}\n'
    )
    sound = "    void h() {\n        s3.open(now, 1);\n        s3.close(now, 2);\n    }\n"
    text = f'class B {{\n    // {ACCESS_KEY}\n    String id = "{ACCESS_KEY}";\n{leaking}{sound}}}\n'
    return write_files(tmp_path, {"B.java": text, ".jdrift.toml": "java = 17"})


def test_no_key_reaches_another_files_prompt_or_suggestion(project):
    (index := ProjectIndex(project)).refresh()
    text, model = in_a_method("s3.use("), ScriptedModel([])
    request = Request(text, text.index("use(") + 4, path=project / "A.java", project=index)
    assert Completer.local(None).complete(request).text == '"");'
    Completer.local(model).complete(request)
    prompt = b"".join(VOCABULARY.spellings[token] for token in model.prompts[0].decoder_ids)
    assert b's3.use("");' in prompt


def test_no_key_in_a_signature_reaches_another_files_prompt(tmp_path):
    parameters = (
        f'@DefaultValue("{ACCESS_KEY}") String id, @Value("${{db.password:hunter2}}") int n'
    )
    write_files(tmp_path, {"B.java": f"class B {{ void charge({parameters}) {{}} }}"})
    (index := ProjectIndex(tmp_path)).refresh()
    text, model = in_a_method("new B().ch"), ScriptedModel([])
    cursor = text.index(".ch") + 3
    Completer.local(model).complete(Request(text, cursor, path=tmp_path / "A.java", project=index))
    prompt = VOCABULARY.spell(model.prompts[0].decoder_ids).decode()
    assert 'void charge(@DefaultValue("") String id, @Value("") int n);' in prompt


def test_a_password_stays_out_of_the_index_while_its_name_is_retyped(tmp_path):
    text = 'class B { void f() { db.setPassword("hunter2"); } }'
    (index := ProjectIndex(write_files(tmp_path, {"B.java": text}))).refresh()
    index.edit(tmp_path / "B.java", text.replace("Password", "Passwor"))
    own = in_a_method("db.setPasswor(")
    request = Request(own, own.index("wor(") + 4, path=tmp_path / "A.java", project=index)
    assert Completer.local(None).complete(request).text == '"");'


def test_no_key_reaches_training(project):
    suite, model = open_suite(project, Part.TEST, 0), ScriptedModel([])
    origin = Origin(project.name, "", "B.java", None)
    # As a dataset of an earlier release has them.
    methods = masked_methods((project / "B.java").read_text())
    stored = [origin.case(one.text, one.start, mask) for one in methods for mask in one.masks]
    files = [JavaFile(SourceRepository("shop", project, {"B.java": None}), "B.java")]
    for examples in (
        TrainingData(model, print).examples(read_training_files(files, None), 10, False),
        ExampleWriter(model.format).study_examples(stored),
    ):
        tokens = (token for one in examples for token in (*one.decoder_ids, *one.answer))
        text = VOCABULARY.spell(tokens).decode()
        assert "s3.open" in text and "AKIA" not in text
    assert "AKIA" not in str([*suite.cases(), *Project("shop", project).files()])
