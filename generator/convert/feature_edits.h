/*
 * Changes to the content of a feature that leave the rest of it as it is. Each is for a sound
 * feature of the description, and returns false when out of memory.
 */
#ifndef GENERATOR_CONVERT_FEATURE_EDITS_H
#define GENERATOR_CONVERT_FEATURE_EDITS_H

#include "generator/convert/conversion.h"

/* Replaces the copies of the attrs in HEADER_EVENT_DESC by the description's. */
bool feature_edit_event_attrs(struct conversion *job);
/* Numbers the sockets of HEADER_CPU_TOPOLOGY from 0, if the target would reject one of them. */
bool feature_edit_socket_ids(struct conversion *job);
/* Cuts each bpf_prog_info of HEADER_BPF_PROG_INFO that is larger than the target's. */
bool feature_edit_bpf_infos(struct conversion *job);

#endif
