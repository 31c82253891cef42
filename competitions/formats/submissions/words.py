from ..words import Words

WORDS = Words(
    item="row",
    scored_item="row",
    work="submission",
    verb="submit",
    took_part="submitted",
    content="solution",
    steps=("Upload", "Invite", "Submit", "Score", "Publish"),
    made_public="your final is published with the result",
    joining_a_team="Until the original deadline, two entries can merge if their submissions together are "
    "within the daily limit times the days so far.",
    after_deadline=". Hosts can extend it even after it has passed, until they look at the private board",
    public_board_starts="with the first submission",
    private_board_starts="after the deadline, once a host has opened it and there are private targets",
    too_few="With under five rows",
    ending="the deadline has passed",
    bundled="the solution and everyone's final submission",
    compared="predictions for scored rows",
    making_room="Fewer rows or classes leave more room.",
    copied="the rules",
    copy_has="colour. You give it a solution and data of its own",
    copy_deadline="",
    after_copying="Upload its solution",
)
