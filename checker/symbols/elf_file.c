/* Reads the GNU build-id note and the function symbols with libelf. */
#include "checker/symbols/elf_file.h"

#include "support/scoped.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_build_id(Elf_Data *notes, struct build_id *id)
{
	GElf_Nhdr note;
	size_t name, content;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &content));) {
		struct cursor bytes = cursor_over(notes->d_buf, notes->d_size, false);

		if (note.n_type != NT_GNU_BUILD_ID ||
		    !cursor_starts_with(cursor_from(bytes, name), "GNU", 4))
			continue;
		bytes = cursor_from(bytes, content);
		id->size = note.n_descsz < BUILD_ID_MAX_SIZE ? note.n_descsz : BUILD_ID_MAX_SIZE;
		cursor_copy(&bytes, id->size, id->bytes);
	}
}

static bool read_functions(Elf *elf, Elf_Scn *table, size_t names, struct elf_file *file)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, names, symbol.st_name);
		Elf_Scn *home = elf_getscn(elf, symbol.st_shndx);
		GElf_Shdr section;

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size ||
		    !symbol.st_shndx || !name || !home || !gelf_getshdr(home, &section))
			continue;
		if (!array_grow(&file->functions, file->function_count, sizeof(*file->functions)))
			return false;
		char *copy = strdup(name);

		if (!copy)
			return false;
		file->functions[file->function_count++] = (struct function){
			.offset = symbol.st_value - section.sh_addr + section.sh_offset,
			.size = symbol.st_size,
			.name = copy,
		};
	}
	return true;
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *first = left, *second = right;

	if (first->offset != second->offset)
		return first->offset < second->offset ? -1 : 1;
	return strcmp(first->name, second->name);
}

static bool read_sections(Elf *elf, struct elf_file *file)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_NOTE) {
			read_build_id(elf_getdata(section, NULL), &file->build_id);
		} else if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
			if (!read_functions(elf, section, header.sh_link, file))
				return false;
		}
	}
	if (file->function_count)
		qsort(file->functions, file->function_count, sizeof(*file->functions),
		      compare_functions);
	return true;
}

/* A binary can be stripped of its section headers, but its PT_NOTE segments stay. */
static void read_note_segments(Elf *elf, struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			read_build_id(elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz,
							   segment.p_align == 8 ? ELF_T_NHDR8
										: ELF_T_NHDR),
				      &file->build_id);
}

static void end_elf(Elf **elf)
{
	elf_end(*elf);
}

bool elf_file_load(struct elf_file *file, const char *path)
{
	struct stat status;

	*file = (struct elf_file){ 0 };
	/* The path comes from the recording, and opening a device or FIFO could do anything. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return true;
	elf_version(EV_CURRENT);
	SCOPED(end_elf) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (!elf || elf_kind(elf) != ELF_K_ELF)
		return true;
	file->found = true;
	read_note_segments(elf, file);
	return read_sections(elf, file);
}

void elf_file_free(struct elf_file *file)
{
	for (size_t i = 0; i < file->function_count; i++)
		free(file->functions[i].name);
	free(file->functions);
}

struct function *elf_file_function_at(const struct elf_file *file, uint64_t offset)
{
	size_t low = 0, high = file->function_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (file->functions[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	struct function *before = &file->functions[low - 1];

	return offset - before->offset < before->size ? before : NULL;
}
