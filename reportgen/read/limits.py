"""The most that is read. docs/inputs.md states each of these."""

MAX_CLASSES = 2_000
MAX_SPELLINGS = 5 * MAX_CLASSES  # distinct values of one column that are looked at one by one
MAX_LABEL_LENGTH = 500
MAX_GROUPS = 100  # in one slicing
MAX_COMBINATIONS = 400  # of two sliced columns, counting those that occur
MAX_FOLDS = 1_000
MAX_COLUMNS = 5_000
MAX_PARTS = 10_000
MAX_CASES = 10**15  # whole numbers this large are still exact as floats
MAX_EXACT_SCORES = 2_000_000  # distinct ones; past it, they may be binned
MAX_REVIEWED_COLUMNS = 40  # unless `review.columns` lists more
MAX_REVIEWED_ROWS = 200_000
REVIEW_SAMPLE = 100_000  # about as many cases are drawn from a larger file
MAX_LINE_BYTES = 2_000_000
MAX_JSON_BYTES = 500 * 2**20  # of one document; JSON Lines are streamed
MAX_WORKBOOK_BYTES = 500 * 2**20  # unpacked
MAX_WORKBOOK_CELLS = 50_000_000
MAX_GZIP_BYTES = 20 * 2**30  # unpacked
MAX_GZIP_RATIO = 500  # the best that gzip can do is about 1,000; real tables stay far below
MAX_VERSIONS = 2_000  # in the logs that one run reads
