/* The format files are JSON strings here, so their tabs and newlines are escaped twice. */
#include "generator/synthetic/tracepoint.h"

#define MEMBER(declaration, offset, size, is_signed) \
	"\\tfield:" declaration ";\\toffset:" #offset ";\\tsize:" #size ";\\tsigned:" #is_signed \
	";\\n"

/* clang-format off */
#define PAGE_FORMAT \
	MEMBER(" u64 timestamp", 0, 8, 0) \
	MEMBER(" local_t commit", 8, 8, 1) \
	MEMBER(" int overwrite", 8, 1, 1) \
	MEMBER(" char data", 16, 4080, 1)

#define EVENT_FORMAT \
	"name: sys_exit\\nID: 21\\nformat:\\n" \
	MEMBER("unsigned short common_type", 0, 2, 0) \
	MEMBER("unsigned char common_flags", 2, 1, 0) \
	MEMBER("unsigned char common_preempt_count", 3, 1, 0) \
	MEMBER("int common_pid", 4, 4, 1) \
	"\\n" \
	MEMBER("long id", 8, 8, 1) \
	MEMBER("long ret", 16, 8, 1) \
	"\\nprint fmt: \\\"NR %ld = %ld\\\", REC->id, REC->ret\\n"

const char tracepoint_formats[] =
	"{\"header_page\": {\"text\": \"" PAGE_FORMAT "\"},"
	" \"header_event\": {\"text\": \"# not used by perf\\n\"},"
	" \"systems\": [{\"system\": \"raw_syscalls\", \"formats\": [{\"text\": \"" EVENT_FORMAT "\"}]}],"
	" \"saved_cmdlines\": {}}";
/* clang-format on */

void tracepoint_put_raw(struct buffer *out, uint32_t tid, uint64_t call, uint64_t result)
{
	/* The kernel pads the 24 bytes so that, with their length, they fill whole words. */
	buffer_u32(out, 28);
	buffer_u16(out, TRACEPOINT_ID);
	buffer_u16(out, 0);
	buffer_u32(out, tid);
	buffer_u64(out, call);
	buffer_u64(out, result);
	buffer_u32(out, 0);
}
