"""A small invented world: question n asks for the code of town n, and the right answer is `Kn`."""

import json
import re


def question(number):
    return f"What is the code of town {number}?"


def number_in(text):
    return int(re.search(r"town (\d+)", text)[1])


def hits(*texts):
    results = [{"url": f"https://site{at}.example/", "title": f"Page {at}", "content": t} for at, t in enumerate(texts)]
    return {"results": results, "response_time": 0.25}


def right(seen):
    number = number_in(seen.body["query"])
    return hits(f"The code of town {number} is K{number}.")


def wrong(seen):
    return hits(f"The code of town {number_in(seen.body['query'])} is unlisted.")


def right_on(numbers, otherwise=wrong):
    return lambda seen: (right if number_in(seen.body["query"]) in numbers else otherwise)(seen)


def completion(text, **usage):
    return {
        "choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, **usage},
    }


def prompt_of(seen):
    return seen.body["messages"][-1]["content"]


def between(tag, prompt):
    return re.search(rf"<{tag}>\n(.*)\n</{tag}>", prompt, re.DOTALL)[1]


def is_judging(seen):
    return "<answer>" in prompt_of(seen)


def model_says(prompt):
    """As a reader it repeats the last result. As a judge it looks for a reference in the answer."""
    if "<answer>" not in prompt:
        return between("results", prompt).splitlines()[-1]
    references = [line[2:] for line in between("references", prompt).splitlines()]
    found = any(re.search(rf"\b{re.escape(each)}\b", between("answer", prompt)) for each in references)
    return json.dumps({"reason": "Compared.", "grade": "correct" if found else "incorrect"})


def model(seen):
    return completion(model_says(prompt_of(seen)))
