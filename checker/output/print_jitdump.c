/* What perfcompat-check says of a jitdump that has been read to its end. */
#include "checker/output/print_jitdump.h"

#include <inttypes.h>

#include "checker/output/print.h"
#include "support/printable.h"

static bool has_arch_timestamps(const struct jitdump *jitdump)
{
	return jitdump->flags & JITDUMP_FLAGS_ARCH_TIMESTAMP;
}

/* These are the flaws for which jit_open() fails. */
static bool is_refused(const struct jitdump *jitdump)
{
	const struct findings *findings = &jitdump->file->findings;

	return findings_have(findings, CAUSE_CUT_JIT_HEADER) ||
	       findings_have(findings, CAUSE_JIT_VERSION) ||
	       findings_have(findings, CAUSE_JIT_FLAGS);
}

static void print_records(const struct jitdump *jitdump, FILE *out)
{
	fprintf(out, "\n%9s  record\n", "count");
	for (uint32_t id = 0; id < JIT_RECORD_END; id++) {
		fprintf(out, "%9" PRIu64 "  %s", jitdump->records[id], jit_record_name(id));
		if (id == JIT_CODE_LOAD && jitdump->code_bytes)
			fprintf(out, ", with %" PRIu64 " byte%s of code", jitdump->code_bytes,
				plural(jitdump->code_bytes));
		if (id == JIT_CODE_DEBUG_INFO && jitdump->source_lines)
			fprintf(out, ", with %" PRIu64 " source line%s", jitdump->source_lines,
				plural(jitdump->source_lines));
		fputc('\n', out);
	}
	if (jitdump->unknown_records)
		fprintf(out, "%9" PRIu64 "  of unknown types\n", jitdump->unknown_records);
}

void print_jitdump_table(const struct jitdump *jitdump, const char *path, FILE *out)
{
	fprintf(out, "%s: %s; jitdump, %s-endian; %" PRIu64 " bytes\n", PRINTABLE(path),
		state_in_words(jitdump->file), jitdump->file->big_endian ? "big" : "little",
		jitdump->size);
	print_findings(out, jitdump->file);
	if (jitdump->has_header) {
		fprintf(out,
			"\nversion %" PRIu64 ", pid %" PRIu64 ", ELF machine %" PRIu64
			", header of %" PRIu64 " bytes\n",
			jitdump->version, jitdump->pid, jitdump->elf_mach, jitdump->header_size);
		print_records(jitdump, out);
	}
	if (is_refused(jitdump))
		fputs("\nperf inject --jit refuses this jitdump.\n", out);
	else if (has_arch_timestamps(jitdump))
		fputs("\nperf inject --jit needs a recording that has a TIME_CONV record.\n", out);
	else
		fputs("\nperf inject --jit needs a recording made with perf record -k 1.\n", out);
}

static void add_header(struct json_stream *json, const struct jitdump *jitdump)
{
	json_stream_open_object(json, "header");
	json_stream_unsigned(json, "version", jitdump->version);
	json_stream_unsigned(json, "total_size", jitdump->header_size);
	json_stream_unsigned(json, "elf_mach", jitdump->elf_mach);
	json_stream_unsigned(json, "pid", jitdump->pid);
	json_stream_hex(json, "flags", jitdump->flags);
	json_stream_string(json, "clock", has_arch_timestamps(jitdump) ? "arch" : "monotonic");
	json_stream_close(json);
}

static void add_records(struct json_stream *json, const struct jitdump *jitdump)
{
	json_stream_open_object(json, "records");
	for (uint32_t id = 0; id < JIT_RECORD_END; id++)
		json_stream_unsigned(json, jit_record_name(id), jitdump->records[id]);
	json_stream_unsigned(json, "unknown", jitdump->unknown_records);
	json_stream_close(json);
	json_stream_unsigned(json, "code_bytes", jitdump->code_bytes);
	json_stream_unsigned(json, "source_lines", jitdump->source_lines);
}

void print_jitdump_json(const struct jitdump *jitdump, const char *path, FILE *out)
{
	const struct findings *findings = &jitdump->file->findings;
	struct json_stream stream = { .out = out }, *json = &stream;

	json_stream_begin_document(json);
	json_stream_open_object(json, "file");
	json_stream_printable(json, "path", path);
	json_stream_string(json, "format", "jitdump");
	json_stream_string(json, "state", state_names[findings->state]);
	if (findings->worst) {
		json_stream_string(json, "cause", causes[findings->worst].name);
		json_stream_unsigned(json, "offset",
				     findings->by_cause[findings->worst].places[0].offset);
	}
	json_stream_flag(json, "refused", is_refused(jitdump));
	json_stream_string(json, "endian", jitdump->file->big_endian ? "big" : "little");
	json_stream_unsigned(json, "bytes", jitdump->size);
	if (jitdump->has_header)
		add_header(json, jitdump);
	add_records(json, jitdump);
	add_flaws(json, jitdump->file);
	json_stream_close(json);
	json_stream_end_document(json);
}
