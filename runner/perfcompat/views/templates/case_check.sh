{# This is a Jinja template, which shell_test.py fills in. #}
#!/bin/bash
# perf.data compatibility: {{ case.id }}
#
{% for line in about %}
# {{ line }}
{% endfor %}
#
# Written by 'perfcompat show {{ case.id }} --shell-test'. The recordings and the
# samples that they hold are at the end, compressed with gzip.

export LC_ALL=C PERF_CONFIG=/dev/null DEBUGINFOD_URLS=

work=$(mktemp -d "${TMPDIR:-/tmp}/__perf_test.compat.XXXXXX") || exit 1
trap 'rm -rf "${work}"' EXIT
trap 'exit 1' TERM INT
err=0

unpack() {
	mkdir -p "$(dirname "${work}/$1")"
	base64 -d | gzip -d > "${work}/$1" || exit 1
}
{% if files | selectattr("needs_zstd") | list or files | selectattr("needs_traceevent") | list %}

skip_without() {
	if perf version --build-options | grep -q " $1: \[ OFF"; then
		echo "Skipped: perf was built without $1"
		exit 2
	fi
}
{% endif %}

# Runs perf on the recording ${input}, which comes through a pipe if ${delivery} says so.
run_perf() {
	if [ "${delivery}" = pipe ]; then
		HOME="${work}" timeout 20 perf "$@" -f -i - < <(cat "${input}")
	else
		HOME="${work}" timeout 20 perf "$@" -f -i "${input}"
	fi
}

# Each check_*() leaves perf's exit status in ${status} and its messages in the file
# "said", and returns whether every sample came out right.
check_script() {
	local fields

	status=0
	for fields in ${listings:-event}; do
		run_perf script --itrace=e --ns -G -F "${fields}" > "${work}/out" 2> "${work}/said"
		status=$?
		grep -Ev 'instruction trace error|^CPU +THREAD|^ *-?[0-9]+ +-?[0-9]+( +[0-9]+){4} ' \
			"${work}/out" | sed 's/\[unknown\]//' | awk 'NF { $1 = $1; print }' |
			sort > "${work}/seen"
		if [ "${status}" != 0 ] || [ "$(wc -l < "${work}/seen")" != "${samples}" ]; then
			return 1
		fi
		if [ -n "${listings}" ] && ! cmp -s "${work}/${name}.${fields}" "${work}/seen"; then
			return 1
		fi
	done
}
{% if "report" in commands %}

check_report() {
	run_perf {{ report }} \
		--itrace=e > "${work}/out" 2> "${work}/said"
	status=$?
	[ "${status}" = 0 ] && [ "${samples}" = "$(awk '
		/^( +[0-9]+)+ +\[.\] / { for (i = 1; $i ~ /^[0-9]+$/; i++) sum += $i }
		END { print sum + 0 }' "${work}/out")" ]
}
{% endif %}
{% if "inject" in commands %}

check_inject() {
	local is_right

	rm -rf "${work}/injected"
	if [ "${delivery}" = pipe ]; then
		run_perf inject -o - > "${work}/injected" 2> "${work}/said"
	else
		run_perf inject -o "${work}/injected" > /dev/null 2> "${work}/said"
	fi
	status=$?
	[ "${status}" = 0 ] || return 1
	mv "${work}/said" "${work}/inject-said"
	input="${work}/injected" check_script
	is_right=$?
	mv "${work}/inject-said" "${work}/said"
	# inject claimed success, so an output that perf refuses is a loss.
	if [ "${status}" -lt 124 ] || [ "${status}" -gt 159 ]; then
		status=0
	fi
	return "${is_right}"
}
{% endif %}

# The lines that are left out here say nothing about the format.
has_warned() {
	grep -Evq -e '^ *$' \
{% for pattern in noise %}
		-e {{ pattern }} \
{% endfor %}
		"${work}/said"
}
{% if demands | select("in", ["must_skip", "must_read_or_ask"]) | list %}

has_asked_for_update() {
	grep -Eiq '(please|consider|try) (consider )?up(dat|grad)(e|ing)' "${work}/said"
}
{% endif %}

# Prints what is wrong with the last run, if anything is.
fault_of() {
	local is_right=$1

	if [ "${status}" -ge 124 ] && [ "${status}" -le 159 ]; then
		echo "perf crashed or hung, with status ${status}"
	elif grep -Eq ': runtime error: |Sanitizer' "${work}/said"; then
		echo "a sanitizer made a report"
{% if demands | select("in", ["must_read", "must_read_quietly", "must_skip"]) | list %}
	elif [ "${is_right}" = no ] && [[ "${demand}" != must_read_or_* ]]; then
		echo "not all ${samples} samples came out right; the status was ${status}"
{% endif %}
{% if "must_read_quietly" in demands %}
	elif [ "${demand}" = must_read_quietly ] && has_warned; then
		echo "perf warned about a valid file"
{% endif %}
{% if "must_skip" in demands %}
	elif [ "${demand}" = must_skip ] && [ "${command}" != "${passes_through}" ] &&
	     ! has_asked_for_update; then
		echo "perf did not ask for an update"
{% endif %}
{% if "must_read_or_ask" in demands %}
	elif [ "${demand}" = must_read_or_ask ] && [ "${is_right}" = no ] &&
	     ! has_asked_for_update; then
		echo "perf did not read it all, and did not ask for an update"
{% endif %}
	elif [ "${is_right}" = no ] && [ "${status}" = 0 ] && ! has_warned; then
		echo "samples are missing or wrong, and perf did not say so"
	fi
}

test_recording() {
	local input="${work}/${name}" is_right fault

	for delivery in "$@"; do
		for command in {{ commands | join(" ") }}; do
			is_right=yes
			"check_${command}" || is_right=no
			fault=$(fault_of "${is_right}")
			if [ -z "${fault}" ]; then
				echo "perf ${command}, ${delivery} [Success]"
			else
				echo "perf ${command}, ${delivery} [Failed: ${fault}]"
				head -n 8 "${work}/said"
				err=1
			fi
		done
	done
}
{% for file in files %}

{% if file.needs_zstd %}
skip_without zstd
{% endif %}
{% if file.needs_traceevent %}
skip_without libtraceevent
{% endif %}
{% for name, packed in file.parts.items() %}
unpack {{ name }} <<'END'
{{ packed }}
END
{% endfor %}
{% for listing in file.listings %}
unpack {{ file.name }}.{{ listing.option }} <<'END'
{{ listing.packed }}
END
{% endfor %}
name={{ file.name }} samples={{ file.samples }} demand={{ file.demand }}
listings="{{ file.listings | map(attribute="option") | join(" ") }}"
{% if "must_skip" in demands %}
{% if file.needs_zstd %}
# perf inject copies compressed records without looking at what is inside them.
{% endif %}
passes_through={{ "inject" if file.needs_zstd else "" }}
{% endif %}
test_recording {{ file.deliveries | join(" ") }}
{% endfor %}

exit "${err}"
