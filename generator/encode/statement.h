/*
 * For --truth-to: prints every attr, feature and record that the encoder is given, in the text
 * form. It sees their bytes before they are compressed, spread over files or damaged, and decodes
 * them with the dump's printer. The output file is never read back.
 *
 * Without --truth-to, nothing is printed.
 */
#ifndef GENERATOR_ENCODE_STATEMENT_H
#define GENERATOR_ENCODE_STATEMENT_H

#include "format/text/record_printer.h"
#include "format/write/writer.h"
#include "support/json_stream.h"
#include "support/text_output.h"

struct statement {
	struct text_output output;
	struct json_stream *json;
	const struct writer *writer;
	/* The description's events, and then those of PERF_RECORD_HEADER_ATTR. */
	struct events events;
	struct layout_context feature_context;
	struct auxtrace_tally auxtrace;
	/* The last record's line stays open until its payload, if it has one, is complete. */
	bool line_is_open;
	const struct layout *payload_layout;
	struct buffer payload;
	/*
	 * If not empty: the next record as it was meant, which is printed in place of the bytes
	 * that are written. This is for a sample that no layout can decode, such as one with an
	 * unknown read_format bit.
	 */
	struct buffer meant;
};

/*
 * Prints the header, the attrs and a pipe's features. The statement must be closed even if this
 * fails.
 */
bool statement_open(struct statement *statement, const char *path, const struct writer *writer,
		    struct error *error);
void statement_close(struct statement *statement);
/* `wrapper` is the type of the compressed or unknown record that will hold it, or zero. */
bool statement_add_record(struct statement *statement, struct cursor bytes, uint32_t wrapper,
			  struct error *error);
/* Learns the offset at which a record goes into the main file. */
void statement_note_stored(struct statement *statement, struct cursor record, uint64_t offset);
void statement_add_payload(struct statement *statement, struct cursor bytes);
bool statement_finish(struct statement *statement, struct error *error);

#endif
