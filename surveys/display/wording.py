"""Everything that a participant reads, apart from the items. A study file can replace any of it."""

from string import Template

from pydantic import Field

from surveys.fields import Line, Markdown, Part, Text


def fill(text: str, **values: object) -> str:
    """Puts values in place of $names, and leaves any other dollar sign alone."""
    return Template(text).safe_substitute(values)


class Wording(Part):
    language: str = Field(
        "en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$", description="Such as de or pt-BR."
    )
    right_to_left: bool = False
    terms: dict[Text, Text] = Field(
        {}, description="Replaces a bundle's own words: names, levels, units."
    )

    agree: Line = "I agree to take part"
    decline: Line = "I do not agree"
    instructions: Line = "How it works"
    next: Line = "Continue"
    page: Line = "Page $number of $count"
    examples: Line = "Examples"
    to_examples: Line = "Look at the examples again"
    to_question: Line = "Back to the question"
    start_questions: Line = "Start the questions"
    study_examples: Markdown = "Study these examples. They stay on the page while you answer."
    study_pairs: Markdown = (
        "Each question comes with its own examples. Compare the question with them before you "
        "answer."
    )

    # A threshold is a rank, so only comparatives are true of every model: one may give even its
    # rejected items 99%, and another never get past 70%.
    total: Markdown = (
        "The AI is surer about some cases than about others. In this part, it is **less sure** "
        "about the cases where it sees the most room for being wrong, and **more sure** about all "
        "the others."
    )
    aleatoric: Markdown = (
        "The AI is surer about some cases than about others. In this part, it is **less sure** "
        "about the cases where it thinks that similar ones differ most in how they turn out, and "
        "**more sure** about all the others."
    )
    epistemic: Markdown = (
        "The AI is surer about some cases than about others. In this part, it is **less sure** "
        "about the cases where what it has learned gives it the least to go on, and **more sure** "
        "about all the others."
    )
    certain: Line = "The AI is more sure"
    uncertain: Line = "The AI is less sure"
    ask_uncertainty: Line = "Is the AI more sure or less sure about $name?"
    predicts: Line = "The AI predicts: $prediction"
    ask_prediction: Line = "What does the AI predict for $name? ($target)"
    your_number: Line = "Your answer, as a number"
    number_scale: Line = (
        "The AI's predictions run from $low to $high. An answer within $tolerance of its "
        "prediction counts as right."
    )

    not_known: Line = "not known"
    suggests: Line = "The AI suggests: $prediction"
    other_prediction: Line = "Another prediction: $prediction"
    ranking: Line = "The most likely answers, in order:"
    own_confidence: Line = "The AI's confidence: $percent"
    own_reason: Line = "The AI's explanation:"
    own_highlights: Line = "Words that matter to the AI:"
    own_heatmap: Line = "Areas that matter to the AI:"
    other_features: Line = "$count others, added up"
    above_zero: Line = "Above zero"
    below_zero: Line = "Below zero"
    matters_less: Line = "Matters less"
    matters_more: Line = "Matters more"
    speaks_for: Line = "Speaks for “$answer”"
    speaks_against: Line = "Speaks against “$answer”"
    for_prediction: Line = "Speaks for the AI's answer"
    against_prediction: Line = "Speaks against the AI's answer"
    raises_prediction: Line = "Raises the AI's estimate"
    lowers_prediction: Line = "Lowers the AI's estimate"
    darker_is_stronger: Line = "Darker is stronger."
    strongest_words: Line = "$meaning, strongest first: $words."
    strongest_region: Line = "$meaning: strongest $region."
    regions: list[Line] = Field(
        [
            *("at the top left", "at the top", "at the top right"),
            *("on the left", "in the middle", "on the right"),
            *("at the bottom left", "at the bottom", "at the bottom right"),
        ],
        min_length=9,
        max_length=9,
    )
    show_colours: Line = "Show the colours"
    words_removed: Line = "removed"
    words_added: Line = "added"
    edit_ends: Line = "end of change"
    its_outcome: Line = "The right answer there: $answer"

    change: Line = "If this were changed:"
    changed_image: Line = "Changed"
    mask: Line = "Difference"
    mask_key: Line = "Red stripes: ink added. Solid blue: ink removed."
    colour_mask_key: Line = "Red stripes: made brighter. Solid blue: made darker."
    becomes: Line = "becomes"
    then_certain: Line = "Then the AI is more sure"
    then_uncertain: Line = "Then it still counts as “less sure”"
    then_predicts: Line = "Then the AI predicts: $prediction"
    example: Line = "A similar case:"
    attribution: Line = "What matters to the AI:"
    attribution_key: Line = "Red stripes: above zero. Solid blue: below zero."
    unsigned_key: Line = "The stronger the red, the higher the score."
    nothing_found: Line = "There is nothing more to show for this one."

    practice: Line = "Practice. This one doesn't count."
    right: Line = "That is right."
    wrong: Line = "Not quite. The right answer: $answer"
    attention: Line = "To show that you are reading, choose $answer."
    confidence: Line = "How confident are you in your answer?"
    confidence_levels: list[Line] = Field(
        ["Just guessing", "Slightly", "Somewhat", "Quite", "Completely"],
        min_length=2,
        max_length=11,
    )
    likert: list[Line] = Field(
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        min_length=2,
        max_length=11,
    )
    optional: Line = "optional"
    required: Line = "Please answer this question."
    not_a_number: Line = "Please enter a number, such as 12 or 3.5."
    no_separators: Line = "Please leave out any separator between thousands: 12500, or 12.5."
    out_of_range: Line = "Please enter a number from $low to $high."
    off_the_scale: Line = "Please enter a number from $low to $high, in steps of $step."
    your_rating: Line = "Your answer, from $low to $high:"
    how_to_slide: Line = "Choose a point on the line, or type a number."
    no_answer_yet: Line = "No answer yet"
    how_to_rank: Line = "Number these from 1 to $count, where 1 comes first. Use each number once."
    rank_each: Line = "Please use each number from 1 to $count exactly once."
    about_item: Line = "More about $name"
    too_long: Line = "Please shorten this to $count characters."
    try_again: Line = "That isn't right. Please read the text again. Tries left: $count."
    already_answered: Line = "You had already answered that page, so your first answer stands."

    your_task: Line = "Your task"
    decide: Line = "Number of questions: $count."
    practice_first: Line = "Practice questions before them, which don't count: $count."
    with_advice: Line = "An AI offers advice. The decision is yours."
    answer_twice: Line = "First answer on your own. Then comes the advice, and your final answer."
    advice_on_click: Line = "You see the advice only if you ask for it."
    advice_after_wait: Line = "The advice takes $seconds seconds to appear."
    advice_if_confident: Line = "The AI gives advice only when it is confident enough."
    time_limit: Line = "You have $seconds seconds for each answer."
    counts_as_right: Line = "An answer within $tolerance of the true value counts as right."
    bonus: Line = "You earn a bonus of $amount for each right final answer."
    earned: Line = "You have earned a bonus of $amount."
    ask_decision: Line = "$name: $target"
    ask_only: Line = "Your answer"
    ask_first: Line = "Your first answer, on your own"
    ask_final: Line = "Your final answer"
    chance_of_being_right: Line = "How likely is your answer to be right?"
    in_percent: Line = "$percent%"
    advice: Line = "The AI's advice"
    show_advice: Line = "Show the AI's advice"
    advice_in: Line = "The AI's advice is ready in $seconds s."
    still_waiting: Line = "The advice isn't ready yet. Please wait a little longer."
    no_advice: Line = "The AI gives no advice on this one."
    seconds_left: Line = "Time left: $seconds s"
    first_answer: Line = "Your first answer: $answer"
    no_first_answer: Line = "The time for your first answer ran out."
    final_answer: Line = "Your answer: $answer"
    too_late: Line = "The time ran out before you answered."
    not_right: Line = "That is not right."
    right_answer: Line = "The right answer: $answer"

    compare_task: Line = "Each page has two outputs, A and B. Look at both, and compare them."
    rate_task: Line = "Each page has one output. Look at it, and rate it."
    up_to: Line = "There are up to $count such pages."
    prompt: Line = "What the output is for"
    output: Line = "Output"
    side_a: Line = "A"
    side_b: Line = "B"
    which_better: Line = "Which is better?"
    tie: Line = "About the same"
    why: Line = "Why?"
    use_keys: Line = "You can answer with the number keys, and continue with Enter."

    also_recorded: Line = "To check the quality of answers, your browser also reports:"
    records_time: Line = "how long each page is open"
    records_tab: Line = "how often and for how long you leave the page, but not where you go"
    records_paste: Line = "how much text you paste, but not from where"
    records_screen: Line = "the size of your browser's window"

    concepts: Markdown = (
        "The AI first notes some details, and then decides from those details alone. "
        "You can check up to $count details each time and correct them."
    )
    check_details: Line = "Check the AI's details for $name"
    how_to_check: Line = "Open a detail and choose what you see. If the rest looks right, finish."
    checks_left: Line = "Checks left: $count"
    ai_says: Line = "The AI says: $value"
    you_said: Line = "You said: $value"
    ai_doubt: Line = "The AI is $percent% sure"
    suggested: Line = "Worth checking"
    cannot_tell: Line = "Can't tell"
    prediction_before: Line = "Before your checks, the AI predicts: $prediction"
    done: Line = "Finish this one"

    finished: Line = "Thank you"
    screened_out: Line = "Thank you. This study is looking for a different group of people."
    failed_check: Line = (
        "Thank you. The study ends here, because the instructions weren't understood."
    )
    no_consent: Line = "You chose not to take part. Nothing about you was stored."
    code: Line = "Your completion code:"
    one_more_step: Line = "One step is left. Use the button below before you close this page."
    go_back: Line = "Return to finish your submission"
    next_person: Line = "Let another person take part on this device"
    confirm_next_person: Line = "The study that is under way here can't be continued afterwards."
    carry_on: Line = "No, carry on"
    vacated: Line = "This device is ready for the next person."
    closed_record: Line = (
        "The study that was open here has ended. If you were given a link of your own, open that."
    )
    begin: Line = "Begin"
    come_back: Line = (
        "Your answers are saved as you go. To carry on later, keep this page's address."
    )
    withdraw: Line = "Withdraw from the study"
    confirm_withdraw: Line = "This deletes all your answers, and can't be undone."
    keep_going: Line = "No, keep my answers"
    withdrawn: Line = "Your answers have been deleted."
    closed: Line = "This study is not taking new participants at the moment."
    full: Line = "All places in this study are taken at the moment."
    took_part: Line = "You took part in a related study, so you can't join this one."
    bad_link: Line = (
        "This link is incomplete or has expired. Open the study from your invitation again."
    )
    in_use: Line = (
        "This id has already started. Carry on from your invitation, or in the browser you used."
    )
    retry: Line = "That didn't go through. Nothing that you answered earlier is lost."
    retry_button: Line = "Try again"
    test_run: Line = "Test run. These answers never count."

    def term(self, text: str) -> str:
        return self.terms.get(text, text)
