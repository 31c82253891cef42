"""A bot on the real client, which runs in that client's own venv. It prints what it saw."""

import asyncio
import json
import os
import sys
from urllib.parse import urlsplit

SITE = urlsplit(os.environ["METACULUS_API_BASE_URL"])
OTHER_WAYS_OUT = ("socket.send", "socket.gethostby", "subprocess.", "os.system", "os.exec", "os.posix_spawn")


def reach_only_the_site(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host, port, *_ = arguments[1] if event == "socket.connect" else arguments
        if host not in (SITE.hostname, "127.0.0.1", "::1") or port != SITE.port:
            raise OSError(f"Refused to call {host}:{port}")
    elif event.startswith(OTHER_WAYS_OUT):
        raise OSError(f"Refused {event}")


def forecast(tools, question):
    about = {
        "question": question,
        "explanation": f"# Summary\nOn {question.question_text} " + "words " * 10_000,
    }
    if isinstance(question, tools.BinaryQuestion):
        return tools.BinaryReport(prediction=0.7, **about)
    if isinstance(question, tools.MultipleChoiceQuestion):
        options = [tools.PredictedOption(option_name=each, probability=1 / 3) for each in question.options]
        return tools.MultipleChoiceReport(
            prediction=tools.PredictedOptionList(predicted_options=options), **about
        )
    low, high = (
        getattr(each, "timestamp", lambda each=each: each)()
        for each in (question.lower_bound, question.upper_bound)
    )
    values = [low + (high - low) * share for share in (0.2, 0.4, 0.6)]
    if question.question_text.startswith("wide"):
        values = [96, 100, 104]
    points = [
        tools.Percentile(percentile=level, value=value)
        for level, value in zip((0.1, 0.5, 0.9), values, strict=True)
    ]
    from forecasting_tools.data_models.numeric_report import DateReport

    report = DateReport if question.question_type == "date" else tools.NumericReport
    return report(prediction=tools.NumericDistribution.from_question(points, question), **about)


def main(tournament):
    sys.addaudithook(reach_only_the_site)
    import forecasting_tools as tools

    client = tools.MetaculusClient(sleep_seconds_between_requests=0, sleep_jitter_seconds=0)
    before = client.get_all_open_questions_from_tournament(tournament)
    for question in before:
        asyncio.run(forecast(tools, question).publish_report_to_metaculus(client))
        client.post_question_comment(question.id_of_post, "In the open", is_private=False)
    answered = tools.ApiFilter(
        allowed_tournaments=[before[0].default_project_id],
        is_previously_forecasted_by_user=True,
        num_forecasters_gte=1,
    )
    after = asyncio.run(client.get_questions_matching_filter(answered))
    again = [client.get_question_by_post_id(each.id_of_post) for each in after]
    seen = {
        "before": {each.question_text: [each.question_type, each.already_forecasted] for each in before},
        "after": {each.question_text: each.already_forecasted for each in again},
        "curves": [
            each.question_text
            for each in again
            if each.question_type == "numeric" and each.previous_forecasts
        ],
        "by address": client.get_question_by_url(
            f"http://{SITE.netloc}/t/{tournament}/questions/2/"
        ).question_text,
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1])
