from ..words import Words

WORDS = Words(
    item="question",
    scored_item="resolved question",
    work="forecast",
    verb="forecast",
    took_part="saved an answer",
    content="questions",
    steps=("Write", "Invite", "Forecast", "Resolve", "Publish"),
    made_public="Your forecasts become public under your name once their outcomes do.",
    joining_a_team="Join a team before you forecast.",
    after_deadline=", unless a question names its own",
    public_board_starts="when its first question resolves",
    private_board_starts="when its first question resolves",
    too_few="It is early: with under five outcomes",
    locking="cutoff or checkpoint",
    ending="every question has ended",
    bundled="questions, outcomes and everyone's standing forecasts",
    compared="answers to resolved questions",
    making_room="Fewer questions or checkpoints leave more room, "
    "and a distribution takes as much as a thousand yes/no questions.",
    copied="the rules and questions",
    copy_has="questions, which you can change until people have answered them",
    copy_deadline="Each question's own opening and close move as far as this does, by the local clock.",
    after_copying="Check its questions",
)
