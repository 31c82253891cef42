"""A bot on the real client, which runs in that client's own venv. It prints what it saw."""

import asyncio
import json
import sys


def stay_on_loopback(event, arguments):
    host = {"socket.getaddrinfo": lambda: arguments[0], "socket.connect": lambda: arguments[1][0]}.get(event)
    if host and host() not in ("localhost", "127.0.0.1", "::1"):
        raise OSError(f"Refused to call {host()}")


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
    points = [
        tools.Percentile(percentile=level, value=low + (high - low) * share)
        for level, share in ((0.1, 0.2), (0.5, 0.4), (0.9, 0.6))
    ]
    from forecasting_tools.data_models.numeric_report import DateReport

    report = DateReport if question.question_type == "date" else tools.NumericReport
    return report(prediction=tools.NumericDistribution.from_question(points, question), **about)


def main(tournament):
    sys.addaudithook(stay_on_loopback)
    import forecasting_tools as tools

    client = tools.MetaculusClient(sleep_seconds_between_requests=0, sleep_jitter_seconds=0)
    before = client.get_all_open_questions_from_tournament(tournament)
    for question in before:
        asyncio.run(forecast(tools, question).publish_report_to_metaculus(client))
        client.post_question_comment(question.id_of_post, "In the open", is_private=False)
    answered = tools.ApiFilter(
        allowed_tournaments=[before[0].default_project_id], is_previously_forecasted_by_user=True
    )
    after = asyncio.run(client.get_questions_matching_filter(answered))
    again = [client.get_question_by_post_id(each.id_of_post) for each in after]
    seen = {
        "before": {each.question_text: [each.question_type, each.already_forecasted] for each in before},
        "after": {each.question_text: each.already_forecasted for each in again},
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1])
