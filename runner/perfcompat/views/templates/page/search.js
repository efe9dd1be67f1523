// Finds cells by the words in their texts, and by the record types and features in their files.

// "big endian" should find "Big-endian".
const plainWords = (text) => text.toLowerCase().replace(/[\s_`"'-]+/g, " ");

const TYPE_PREFIX = /^(PERF_RECORD_(HEADER_)?|HEADER_)/;
const heldTypes = distinct([...rows.values()].flatMap((row) => row.holds));
const bareName = (type) => type.replace(TYPE_PREFIX, "");
const anyWordOf = (words) => new RegExp(`\\b(${words.join("|")})\\b`);

// MMAP2 and cpu_topology name a type even without a prefix, while "sample" is only a word.
function typesNamed(word) {
  const name = word.toUpperCase();
  if (!TYPE_PREFIX.test(name)) return heldTypes.filter((type) => bareName(type) === name && !/^[A-Za-z][a-z]*$/.test(word));
  return heldTypes.includes(name) ? [name] : heldTypes.filter((type) => type.startsWith(name));
}

const descriptionOf = (row) => plainWords([row.case, row.about, row.arguments].join(" "));

function searchedText(cell) {
  const { row } = cell;
  const ofRow = [descriptionOf(row), row.delivery, row.deliveryName, row.group, readers.get(cell.reader).label];
  const ofCell = [cell.command, cell.title, cell.outcome, cell.seen, cell.output, cell.cause, cell.gap];
  return plainWords([...ofRow, ...ofCell, ...cell.mismatches, ...cell.broken, faults.get(cell.fault)?.title].join(" "));
}

function wordTest(word) {
  const types = typesNamed(word);
  if (types.length) {
    const mention = anyWordOf(types.map(bareName));
    return ({ row }) => types.some((type) => row.holds.includes(type)) || mention.test(row.about);
  }
  const phrase = plainWords(word).trim();
  return (cell) => (cell.searched ??= searchedText(cell)).includes(phrase);
}

// Gives the cells that have every word as `found`, and all of their rows as `cells`. Many files
// merely contain a type, so the rows that actually test it are returned as `leading`.
function searchIn(own, search) {
  const words = (search ?? "").split(/\s+/).filter(Boolean);
  const tests = words.map(wordTest);
  const found = new Set(own.filter((cell) => tests.every((test) => test(cell))));
  const foundRows = new Set([...found].map((cell) => cell.row));
  const names = words.flatMap(typesNamed).map((type) => plainWords(bareName(type)));
  const mention = anyWordOf(names);
  const leading = new Set(names.length ? [...foundRows].filter((row) => mention.test(descriptionOf(row))) : []);
  return { cells: own.filter((cell) => foundRows.has(cell.row)), found, leading };
}
