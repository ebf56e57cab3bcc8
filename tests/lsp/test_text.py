"""Strings and Javadoc, as an editor asks for them while the user types."""

import pytest

from support.editor import editor_in
from support.scripted import CURSOR, write_files

PET = """class Pet {
    @Column(name = "birth_date") LocalDate birthDate;
    @Column(name = "owner_id") long ownerId;
    @Column(name = "last_visit") LocalDate lastVisit;
}
"""
COLUMN = 'class Loan {\n    @Column(name = "d▮")\n    LocalDate dueOn;\n}\n'
TAG = "class Loan {\n    /**\n     * Renews it.\n     *\n     * @▮\n     */\n    void renew(int days) {}\n}\n"


@pytest.mark.parametrize(("source", "text"), [(COLUMN, "ue_on"), (TAG, "param days")])
async def test_a_rule_speaks_in_a_crlf_file(served_home, tmp_path, source, text):
    root = write_files(tmp_path, {"Pet.java": PET, "Loan.java": source.replace(CURSOR, "")})
    async with editor_in(root, served_home) as editor:
        cursor = editor.open(source.replace("\n", "\r\n"), uri := (root / "Loan.java").as_uri())
        await editor.wait_for(lambda status: status.state != "loading", uri)
        assert await editor.texts(cursor, uri=uri, automatic=True) == [text]
