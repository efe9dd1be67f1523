/* The Linux commits behind the rows of history.def, as far as a kernel mail names them. */
#include "format/history/history.h"

const char *const history_commits[ROW_COUNT] = {
	[ROW_BRANCH_COUNTERS] = "9fbb4b02302b",	      [ROW_AGGR_DIE] = "db5742b6849e",
	[ROW_PIPE_IN_FILE] = "14d3d5405253",	      [ROW_STAT_CPU_NUMBER] = "92d579ea3279",
	[ROW_GROUP_BRANCH_COUNTERS] = "9fbb4b02302b", [ROW_AGGR_CLUSTER] = "cbc917a1b03b",
	[ROW_THREAD_COUNTS] = "80c281fca252",	      [ROW_OFF_CPU_RAW] = "7f8f56475d58",
	[ROW_SKIP_UNKNOWN] = "b1b26ce8bb0e",	      [ROW_AUX_SUPPRESSED] = "1627314fb54a",
	[ROW_LOST_SAMPLES_BPF] = "27c6f2455b29",      [ROW_BUILD_ID_PAD8] = "ae39ba16554e",
	[ROW_BUILD_ID_OVERRUN] = "23c44f6c8325",      [ROW_TRACING_DATA_16] = "b39c915a4f36",
};
