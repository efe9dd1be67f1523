/* Builds a minimal x86-64 executable with libelf: its code, a build-id note and a symbol table. */
#include "generator/synthetic/program_file.h"

#include <errno.h>
#include <libelf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/output.h"
#include "support/scoped.h"

enum { TEXT = 1, NOTE, SYMBOLS, STRINGS, SECTION_COUNT };

struct image {
	uint8_t code[FUNCTION_COUNT * FUNCTION_SIZE];
	struct {
		Elf64_Nhdr header;
		char owner[4];
		uint8_t id[BUILD_ID_MAX_SIZE];
	} note;
	Elf64_Sym symbols[1 + FUNCTION_COUNT];
	/* The names of symbols and sections alike. */
	char strings[256];
	size_t strings_size;
};

static Elf64_Word add_string(struct image *image, const char *text)
{
	size_t at = image->strings_size;

	image->strings_size +=
		snprintf(image->strings + at, sizeof(image->strings) - at, "%s", text) + 1;
	return at;
}

static void fill_image(struct image *image, const struct build_id *id)
{
	enum { NOP = 0x90, RET = 0xc3 };

	*image = (struct image){ .note = { { 4, id->size, NT_GNU_BUILD_ID }, "GNU" },
				 .strings_size = 1 };
	memcpy(image->note.id, id->bytes, id->size);
	memset(image->code, NOP, sizeof(image->code));
	for (enum function function = 0; function < FUNCTION_COUNT; function++) {
		image->code[(function + 1) * FUNCTION_SIZE - 1] = RET;
		image->symbols[1 + function] = (Elf64_Sym){
			.st_name = add_string(image, function_names[function]),
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT,
			.st_value = function_address(function),
			.st_size = FUNCTION_SIZE,
		};
	}
}

static bool add_sections(Elf *elf, struct image *image)
{
	size_t note_size = sizeof(Elf64_Nhdr) + 4 + (image->note.header.n_descsz + 3) / 4 * 4;
	Elf64_Shdr headers[SECTION_COUNT] = {
		[TEXT] = { .sh_type = SHT_PROGBITS,
			   .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
			   .sh_addr = function_address(MAIN) },
		[NOTE] = { .sh_type = SHT_NOTE },
		[SYMBOLS] = { .sh_type = SHT_SYMTAB,
			      .sh_link = STRINGS,
			      .sh_info = 1,
			      .sh_entsize = sizeof(Elf64_Sym) },
		[STRINGS] = { .sh_type = SHT_STRTAB },
	};

	headers[TEXT].sh_name = add_string(image, ".text");
	headers[NOTE].sh_name = add_string(image, ".note.gnu.build-id");
	headers[SYMBOLS].sh_name = add_string(image, ".symtab");
	headers[STRINGS].sh_name = add_string(image, ".strtab");
	/* The text's alignment is what puts it at TEXT_OFFSET in the file. */
	const Elf_Data contents[SECTION_COUNT] = {
		[TEXT] = { image->code, ELF_T_BYTE, EV_CURRENT, sizeof(image->code),
			   .d_align = TEXT_OFFSET },
		[NOTE] = { &image->note, ELF_T_NHDR, EV_CURRENT, note_size, .d_align = 4 },
		[SYMBOLS] = { image->symbols, ELF_T_SYM, EV_CURRENT, sizeof(image->symbols),
			      .d_align = 8 },
		[STRINGS] = { image->strings, ELF_T_BYTE, EV_CURRENT, image->strings_size,
			      .d_align = 1 },
	};

	for (int i = TEXT; i < SECTION_COUNT; i++) {
		Elf_Scn *section = elf_newscn(elf);
		Elf64_Shdr *header = elf64_getshdr(section);
		Elf_Data *data = elf_newdata(section);

		if (!header || !data)
			return false;
		*header = headers[i];
		*data = contents[i];
	}
	return true;
}

static bool write_image(Elf *elf, struct image *image)
{
	Elf64_Ehdr *header = elf64_newehdr(elf);
	Elf64_Phdr *segment = elf64_newphdr(elf, 1);

	if (!header || !segment || !add_sections(elf, image))
		return false;
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_EXEC;
	header->e_machine = EM_X86_64;
	header->e_version = EV_CURRENT;
	header->e_entry = function_address(MAIN);
	header->e_shstrndx = STRINGS;
	*segment = (Elf64_Phdr){
		.p_type = PT_LOAD,
		.p_flags = PF_R | PF_X,
		.p_vaddr = IMAGE_BASE,
		.p_paddr = IMAGE_BASE,
		.p_filesz = TEXT_OFFSET + sizeof(image->code),
		.p_memsz = TEXT_OFFSET + sizeof(image->code),
		.p_align = TEXT_OFFSET,
	};
	return elf_update(elf, ELF_C_WRITE) >= 0;
}

static bool make_parents(char *path, struct error *error)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0777) != 0 && errno != EEXIST)
			return fail_errno(error, "cannot create %s", path);
		*slash = '/';
	}
	return true;
}

static bool write_elf(const struct program *program, int fd, const char *path, struct error *error)
{
	struct image image;

	fill_image(&image, &program->build_id);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	bool written = elf && write_image(elf, &image);

	if (!written)
		error_set(error, 0, "cannot write %s: %s", path, elf_errmsg(-1));
	elf_end(elf);
	return written;
}

bool program_file_write(const struct program *program, const char *root, struct error *error)
{
	SCOPED(output_end) struct output output = { 0 };
	SCOPED_FD fd = -1;
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s%s", root, program->path) >= (int)sizeof(path))
		return fail(error, "--symfs: the path is too long");
	if (!make_parents(path, error))
		return false;
	if (!output_begin_file(&output, path, output_default_permissions(), &fd, error))
		return false;
	if (!write_elf(program, fd, path, error))
		return false;
	return output_commit(&output, error);
}
