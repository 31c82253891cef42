"""The most that Brierpatch accepts. docs/limits.md lists these for users."""

MEGABYTE = 2**20

UPLOAD_BYTES = 10 * MEGABYTE  # a file sent to the site
TEST_SET_FILE_BYTES = 256 * MEGABYTE  # a solution, or a submission to the largest one
IMPORT_BYTES = 1024 * MEGABYTE  # a file read by a command
UNPACKED_WORKBOOK_BYTES = 200 * MEGABYTE
WORKBOOK_CELLS = 10_000_000  # counting the empty ones between those in use
WORKBOOK_MEMORY_BYTES = 1024 * MEGABYTE  # for the process that unpacks one
WORKBOOK_SECONDS = 30
COLUMNS = 20_000  # in one file
ZIPPED_FILES = 1_000  # in a zip that is sent to the site
FILE_QUESTIONS = 1_000_000  # for a command that needs no database
FILE_CELLS = 1_000_000_000  # the same: entrants × rows of the sheet
LOGO_BYTES = 2 * MEGABYTE
LOGO_PIXELS = 16_000_000
REQUEST_BYTES = 2 * MEGABYTE  # a form or a JSON body

QUESTIONS = 5_000  # in one tournament
ENTRANTS = 500_000  # in one tournament
OPTIONS = 50  # in one question
BATCH = QUESTIONS  # forecasts in one request
SOLUTION_ROWS = 1_000_000  # in a test set
DATA_FILES = 20  # in one tournament
PIECE_BYTES = 8 * MEGABYTE  # of a data file, as a browser sends it
LEAST_PIECE_BYTES = MEGABYTE
SEARCHED_TIMES_THE_CAP = 5  # a data file and all that it unpacks to, since it is searched for private targets
SEARCHED_FILES = 500_000  # in one data file
SEARCHED_DEPTH = 5  # archives inside each other
SEARCHED_WORKBOOKS = 200  # in one data file
SEARCHED_AT_ONCE_BYTES = 20 * MEGABYTE  # in a request; a longer search is a run
SEARCHED_AT_ONCE_WORKBOOKS = 5
DAILY_SUBMISSIONS = 100
FINALS = 5  # of one entrant
BASELINES = 10  # of one test set
TEAM_SIZE = 20
SERIES_TOURNAMENTS = 500
API_PAGE = 1_000  # results in one page of the API
TOKENS = 50  # API tokens for one account
BOTS = 10  # of one account
DOMAINS = 50  # that a tournament is limited to
GROUPS = 200  # of one tournament
LISTED_PEOPLE = 20_000  # in one list of people and their groups
SLICED_TOPICS = 50  # of one board
WEBHOOKS = 5  # of one tournament
ANNOUNCEMENTS_A_DAY = 5  # in one tournament
WAITING_PROPOSALS = 5  # of one entry
PROPOSALS_A_DAY = 10  # the same, counting those that were withdrawn
INVITEES = 500  # addresses mailed in one request
INVITEES_A_DAY = 2_000  # by one host, with the results mailed to imported entrants

KEY_LENGTH = 200
NAME_LENGTH = 100
TOPIC_LENGTH = 100
GROUP_LENGTH = 100
UNIT_LENGTH = 30
OPTION_LENGTH = 200
CLASS_LIST_LENGTH = 250_000  # all of a test set's classes, as a host states them
TITLE_LENGTH = 500
DESCRIPTION_LENGTH = 500  # of a submission
URL_LENGTH = 1_000
NOTE_LENGTH = 2_000  # also a reason or a source
TEXT_LENGTH = 20_000  # a description, or a forecast's reasoning
COMMENT_LENGTH = 200_000  # a private one; the usual bots write whole reports

RANGE_DIGITS = 15  # a numeric question's bounds: significant digits, and the largest power of ten
