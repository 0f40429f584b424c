"""Keys, protected text and paid answers stay safe when they come from outside askbench."""

import pytest

from tests.support.user import key_of

LEAK = "raise OSError('401 for url: https://rag.example/?api_key=' + os.environ['RAG_API_KEY'])"


@pytest.mark.parametrize(("code", "module"), [(1, f"def ask(question): {LEAK}"), (2, LEAK)], ids=["call", "import"])
def test_a_key_that_only_the_users_function_knows_is_hidden_too(user, code, module):
    user.towns(1)
    user.env["RAG_API_KEY"] = key_of("rag")
    user.write("askbench.yaml", "providers:\n  rag: {python: 'rag:ask'}\n")
    user.write("rag.py", f"import os\n{module}\n")
    result = user("run towns.csv --providers rag --out r", code=code)
    assert "401 for url" in result.err
    assert key_of("rag")[-8:] not in result.out + result.err + str(user.files("r"))


def test_a_warning_about_imported_browsecomp_rows_quotes_none_of_them(user):
    header = "query,internal_response_time_ms,request_response_time_ms,evaluation_result,generated_answer,ground_truth"
    rows = [f"Secret ask?,1,2,is_correct,Secret said,Secret truth {number}" for number in (1, 2)]
    user.write("dataset_browsecomp_raw_results_x.csv", "\n".join([header, *rows, ""]))
    result = user("import dataset_browsecomp_raw_results_x.csv --out r")
    assert "different references" in result.err
    assert "Secret" not in result.out + result.err


def test_clean_spares_answers_that_are_no_run_of_ours(user, tavily):
    user.towns(1)
    user.write("r/answers.jsonl", '{"question": "Who?", "provider": "pasted", "answer": "Nobody."}\n')
    before = user.files("r")
    assert "no run.json" in user("run towns.csv --providers tavily_basic --out r --clean", code=2).err
    assert user.files("r") == before
    assert not tavily.seen
