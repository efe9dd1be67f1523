/*
 * Checks the format description against Linux's own headers, as far as the installed ones cover it.
 * The generator and the checker share the description, so neither would notice a mistake in it.
 *
 * This file has no code, only assertions. The compiler cannot give the position of a bit-field, and
 * the headers give the order of a sample's fields only in a comment, so tests check those two.
 */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <linux/version.h>

#include "format/layouts/offsets.h"

#define SAME(ours, theirs) \
	_Static_assert((uint64_t)(ours) == (uint64_t)(theirs), #ours " differs from " #theirs)
#define SAME_MEMBER(layout, member) \
	SAME(WIRE_OFFSET(layout, member), offsetof(struct layout, member)); \
	SAME(WIRE_WIDTH(layout, member), sizeof(((struct layout *)0)->member))

#define ATTR_MEMBER(member) SAME_MEMBER(perf_event_attr, member)
#define BPF_MEMBER(member) SAME_MEMBER(bpf_prog_info, member)
#define ATTR_ENDS_BEFORE(member, size) SAME(WIRE_OFFSET(perf_event_attr, member), size)
#define RECORD_TYPE(name) SAME(RECORD_##name, PERF_RECORD_##name)
#define SAMPLE_FIELD(name) SAME(BIT(FIELD_##name), PERF_SAMPLE_##name)
#define MISC_BITS(name) SAME(MISC_##name, PERF_RECORD_MISC_##name)
#define READ_BIT(name) SAME(READ_##name, PERF_FORMAT_##name)
#define BRANCH_BIT(name) SAME(BRANCH_##name, PERF_SAMPLE_BRANCH_##name)
#define CONTEXT_MARKER(name) SAME(CONTEXT_##name, PERF_CONTEXT_##name)
#define EVENT_TYPE(name) SAME(EVENT_##name, PERF_TYPE_##name)
#define AUX_FLAG(name) SAME(AUX_##name, PERF_AUX_FLAG_##name)
#define DATA_SOURCE(member, name) \
	SAME(WIRE_OFFSET(perf_mem_data_src, member), PERF_MEM_##name##_SHIFT)

/* What the headers of Linux 5.10, the oldest that perfcompat is built with, have. */
SAME_MEMBER(perf_event_header, type);
SAME_MEMBER(perf_event_header, misc);
SAME_MEMBER(perf_event_header, size);
SAME_MEMBER(perf_branch_entry, from);
SAME_MEMBER(perf_branch_entry, to);
SAME(WIRE_SIZE(perf_branch_entry), sizeof(struct perf_branch_entry));
SAME_MEMBER(perf_ns_link_info, dev);
SAME_MEMBER(perf_ns_link_info, ino);

ATTR_MEMBER(type);
ATTR_MEMBER(size);
ATTR_MEMBER(config);
ATTR_MEMBER(sample_period);
ATTR_MEMBER(sample_type);
ATTR_MEMBER(read_format);
ATTR_MEMBER(wakeup_events);
ATTR_MEMBER(bp_type);
ATTR_MEMBER(config1);
ATTR_MEMBER(config2);
ATTR_MEMBER(branch_sample_type);
ATTR_MEMBER(sample_regs_user);
ATTR_MEMBER(sample_stack_user);
ATTR_MEMBER(clockid);
ATTR_MEMBER(sample_regs_intr);
ATTR_MEMBER(aux_watermark);
ATTR_MEMBER(sample_max_stack);
ATTR_MEMBER(__reserved_2);
ATTR_MEMBER(aux_sample_size);
ATTR_ENDS_BEFORE(config2, PERF_ATTR_SIZE_VER0);
ATTR_ENDS_BEFORE(branch_sample_type, PERF_ATTR_SIZE_VER1);
ATTR_ENDS_BEFORE(sample_regs_user, PERF_ATTR_SIZE_VER2);
ATTR_ENDS_BEFORE(sample_regs_intr, PERF_ATTR_SIZE_VER3);
ATTR_ENDS_BEFORE(aux_watermark, PERF_ATTR_SIZE_VER4);
ATTR_ENDS_BEFORE(aux_sample_size, PERF_ATTR_SIZE_VER5);
ATTR_ENDS_BEFORE(sig_data, PERF_ATTR_SIZE_VER6);

RECORD_TYPE(MMAP);
RECORD_TYPE(LOST);
RECORD_TYPE(COMM);
RECORD_TYPE(EXIT);
RECORD_TYPE(THROTTLE);
RECORD_TYPE(UNTHROTTLE);
RECORD_TYPE(FORK);
RECORD_TYPE(READ);
RECORD_TYPE(SAMPLE);
RECORD_TYPE(MMAP2);
RECORD_TYPE(AUX);
RECORD_TYPE(ITRACE_START);
RECORD_TYPE(LOST_SAMPLES);
RECORD_TYPE(SWITCH);
RECORD_TYPE(SWITCH_CPU_WIDE);
RECORD_TYPE(NAMESPACES);
RECORD_TYPE(KSYMBOL);
RECORD_TYPE(BPF_EVENT);
RECORD_TYPE(CGROUP);
RECORD_TYPE(TEXT_POKE);

SAMPLE_FIELD(IP);
SAMPLE_FIELD(TID);
SAMPLE_FIELD(TIME);
SAMPLE_FIELD(ADDR);
SAMPLE_FIELD(READ);
SAMPLE_FIELD(CALLCHAIN);
SAMPLE_FIELD(ID);
SAMPLE_FIELD(CPU);
SAMPLE_FIELD(PERIOD);
SAMPLE_FIELD(STREAM_ID);
SAMPLE_FIELD(RAW);
SAMPLE_FIELD(BRANCH_STACK);
SAMPLE_FIELD(REGS_USER);
SAMPLE_FIELD(STACK_USER);
SAMPLE_FIELD(WEIGHT);
SAMPLE_FIELD(DATA_SRC);
SAMPLE_FIELD(IDENTIFIER);
SAMPLE_FIELD(TRANSACTION);
SAMPLE_FIELD(REGS_INTR);
SAMPLE_FIELD(PHYS_ADDR);
SAMPLE_FIELD(AUX);
SAMPLE_FIELD(CGROUP);

MISC_BITS(KERNEL);
MISC_BITS(USER);
MISC_BITS(HYPERVISOR);
MISC_BITS(GUEST_KERNEL);
MISC_BITS(GUEST_USER);
MISC_BITS(CPUMODE_MASK);
MISC_BITS(PROC_MAP_PARSE_TIMEOUT);
MISC_BITS(MMAP_DATA);
MISC_BITS(COMM_EXEC);
MISC_BITS(FORK_EXEC);
MISC_BITS(SWITCH_OUT);
MISC_BITS(EXACT_IP);
MISC_BITS(SWITCH_OUT_PREEMPT);
MISC_BITS(EXT_RESERVED);

READ_BIT(TOTAL_TIME_ENABLED);
READ_BIT(TOTAL_TIME_RUNNING);
READ_BIT(ID);
READ_BIT(GROUP);

BRANCH_BIT(USER);
BRANCH_BIT(KERNEL);
BRANCH_BIT(HV);
BRANCH_BIT(ANY);
BRANCH_BIT(ANY_CALL);
BRANCH_BIT(ANY_RETURN);
BRANCH_BIT(IND_CALL);
BRANCH_BIT(ABORT_TX);
BRANCH_BIT(IN_TX);
BRANCH_BIT(NO_TX);
BRANCH_BIT(COND);
BRANCH_BIT(CALL_STACK);
BRANCH_BIT(IND_JUMP);
BRANCH_BIT(CALL);
BRANCH_BIT(NO_FLAGS);
BRANCH_BIT(NO_CYCLES);
BRANCH_BIT(TYPE_SAVE);
BRANCH_BIT(HW_INDEX);

CONTEXT_MARKER(HV);
CONTEXT_MARKER(KERNEL);
CONTEXT_MARKER(USER);
CONTEXT_MARKER(GUEST);
CONTEXT_MARKER(GUEST_KERNEL);
CONTEXT_MARKER(GUEST_USER);
CONTEXT_MARKER(MAX);

EVENT_TYPE(HARDWARE);
EVENT_TYPE(SOFTWARE);
EVENT_TYPE(TRACEPOINT);
EVENT_TYPE(HW_CACHE);
EVENT_TYPE(RAW);
EVENT_TYPE(BREAKPOINT);

AUX_FLAG(TRUNCATED);
AUX_FLAG(OVERWRITE);
AUX_FLAG(PARTIAL);
AUX_FLAG(COLLISION);
SAME(REGS_ABI_32, PERF_SAMPLE_REGS_ABI_32);
SAME(REGS_ABI_64, PERF_SAMPLE_REGS_ABI_64);

DATA_SOURCE(mem_op, OP);
DATA_SOURCE(mem_lvl, LVL);
DATA_SOURCE(mem_snoop, SNOOP);
DATA_SOURCE(mem_lock, LOCK);
DATA_SOURCE(mem_dtlb, TLB);
DATA_SOURCE(mem_lvl_num, LVLNUM);
DATA_SOURCE(mem_remote, REMOTE);
DATA_SOURCE(mem_snoopx, SNOOPX);

BPF_MEMBER(type);
BPF_MEMBER(id);
BPF_MEMBER(tag);
BPF_MEMBER(jited_prog_len);
BPF_MEMBER(xlated_prog_len);
BPF_MEMBER(jited_prog_insns);
BPF_MEMBER(xlated_prog_insns);
BPF_MEMBER(load_time);
BPF_MEMBER(created_by_uid);
BPF_MEMBER(nr_map_ids);
BPF_MEMBER(map_ids);
BPF_MEMBER(name);
BPF_MEMBER(ifindex);
BPF_MEMBER(netns_dev);
BPF_MEMBER(netns_ino);
BPF_MEMBER(nr_jited_ksyms);
BPF_MEMBER(nr_jited_func_lens);
BPF_MEMBER(jited_ksyms);
BPF_MEMBER(jited_func_lens);
BPF_MEMBER(btf_id);
BPF_MEMBER(func_info_rec_size);
BPF_MEMBER(func_info);
BPF_MEMBER(nr_func_info);
BPF_MEMBER(nr_line_info);
BPF_MEMBER(line_info);
BPF_MEMBER(jited_line_info);
BPF_MEMBER(nr_jited_line_info);
BPF_MEMBER(line_info_rec_size);
BPF_MEMBER(jited_line_info_rec_size);
BPF_MEMBER(nr_prog_tags);
BPF_MEMBER(prog_tags);
BPF_MEMBER(run_time_ns);
BPF_MEMBER(run_cnt);
SAME_MEMBER(bpf_func_info, insn_off);
SAME_MEMBER(bpf_func_info, type_id);
SAME_MEMBER(bpf_line_info, insn_off);
SAME_MEMBER(bpf_line_info, file_name_off);
SAME_MEMBER(bpf_line_info, line_off);
SAME_MEMBER(bpf_line_info, line_col);

#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
SAMPLE_FIELD(DATA_PAGE_SIZE);
SAMPLE_FIELD(CODE_PAGE_SIZE);
SAMPLE_FIELD(WEIGHT_STRUCT);
MISC_BITS(MMAP_BUILD_ID);
AUX_FLAG(PMU_FORMAT_TYPE_MASK);
DATA_SOURCE(mem_blk, BLK);
BPF_MEMBER(recursion_misses);
ATTR_MEMBER(sig_data);
ATTR_ENDS_BEFORE(config3, PERF_ATTR_SIZE_VER7);
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 1, 0)
RECORD_TYPE(AUX_OUTPUT_HW_ID);
READ_BIT(LOST);
BRANCH_BIT(PRIV_SAVE);
DATA_SOURCE(mem_hops, HOPS);
BPF_MEMBER(verified_insns);
BPF_MEMBER(attach_btf_obj_id);
BPF_MEMBER(attach_btf_id);
#endif

#ifdef PERF_ATTR_SIZE_VER8
ATTR_MEMBER(config3);
ATTR_ENDS_BEFORE(config4, PERF_ATTR_SIZE_VER8);
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)
BRANCH_BIT(COUNTERS);
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
ATTR_MEMBER(aux_action);
#endif

#ifdef PERF_ATTR_SIZE_VER9
ATTR_MEMBER(config4);
ATTR_ENDS_BEFORE(sample_simd_regs_enabled, PERF_ATTR_SIZE_VER9);
RECORD_TYPE(CALLCHAIN_DEFERRED);
CONTEXT_MARKER(USER_DEFERRED);
#endif

#ifdef PERF_MEM_REGION_SHIFT
DATA_SOURCE(mem_region, REGION);
#endif
