#include "generator/synthetic/tracepoint.h"

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* clang-format off */
static const char page_format[] =
	FIELD(" u64 timestamp", 0, 8, 0)
	FIELD(" local_t commit", 8, 8, 1)
	FIELD(" int overwrite", 8, 1, 1)
	FIELD(" char data", 16, 4080, 1);

static const char event_format[] =
	"name: sys_exit\nID: 21\nformat:\n"
	FIELD("unsigned short common_type", 0, 2, 0)
	FIELD("unsigned char common_flags", 2, 1, 0)
	FIELD("unsigned char common_preempt_count", 3, 1, 0)
	FIELD("int common_pid", 4, 4, 1)
	"\n"
	FIELD("long id", 8, 8, 1)
	FIELD("long ret", 16, 8, 1)
	"\nprint fmt: \"NR %ld = %ld\", REC->id, REC->ret\n";
/* clang-format on */

static void put_file(struct buffer *out, const char *content)
{
	buffer_u64(out, strlen(content));
	buffer_put(out, content, strlen(content));
}

void tracepoint_put_formats(struct buffer *out)
{
	buffer_put_string(out, "\027\010Dtracing0.6", 1);
	buffer_put_number(out, 1, out->big_endian);
	buffer_put_number(out, 1, sizeof(uint64_t));
	buffer_u32(out, 4096);
	buffer_put_string(out, "header_page", 1);
	put_file(out, page_format);
	buffer_put_string(out, "header_event", 1);
	put_file(out, "# not used by perf\n");
	/* No ftrace events; one system with one event. */
	buffer_u32(out, 0);
	buffer_u32(out, 1);
	buffer_put_string(out, "raw_syscalls", 1);
	buffer_u32(out, 1);
	put_file(out, event_format);
	/* No kallsyms, printk formats or saved command lines. */
	buffer_u32(out, 0);
	buffer_u32(out, 0);
	buffer_u64(out, 0);
}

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
