{# This is a Jinja template, which case_test.py fills in. #}
run_perf() {
	if [ "${delivery}" = pipe ]; then
		timeout 20 perf "$@" -i - < <(cat "${input}")
	else
		timeout 20 perf "$@" -i "${input}"
	fi
}
# Each check_*() returns perf's exit status, or 100 if perf exited 0 with the wrong samples.
check_script() {
	for fields in ${listings}; do run_perf script --itrace=e --ns -G -F "${fields}" || return; done > out
	awk '!/instruction trace error|^CPU +THREAD|^ *-?[0-9]+ +-?[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ +[0-9]+ / {
		sub(/\[unknown\]/, ""); $1 = $1; if (NF) print }' out | sort > seen
	[ "$(wc -l < seen)" = "${lines}" ] && md5sum < seen | grep "^${digest}" > /dev/null || return 100
}
{% if "report" in commands %}
check_report() {
	run_perf {{ report }} --itrace=e > out || return
	awk '/^( +[0-9]+)+ +\[.\] / { for (i = 1; $i ~ /^[0-9]+$/; i++) sum += $i }
		END { exit sum == '"${samples}"' ? 0 : 100 }' out
}
{% endif %}
{% if "inject" in commands %}
check_inject() {
	rm -rf injected
	if [ "${delivery}" = pipe ]; then run_perf inject -o - > injected; else run_perf inject -o injected; fi || return
	input=injected check_script 2> /dev/null || return 100
}
{% endif %}
{% if demands | select("in", ["must_read_quietly", "must_read_or_warn"]) | list %}
has_warned() {
	grep -Ev -e '^ *$' {{ noise }} said
}
{% endif %}
{% for demand in demands %}
{{ demand }}() { {{ conditions[demand] }}; }
{% endfor %}
{% for file in files %}

input={{ file.name }} samples={{ file.samples }} lines={{ file.lines }} listings="{{ file.listings }}" digest={{ file.digest }}
for delivery in {{ file.deliveries | join(" ") }}; do
	for command in {{ commands | join(" ") }}; do
		"check_${command}" 2> said && status=0 || status=$?
		echo "perf ${command}, ${delivery}: status ${status}"
		cat said
		(( status < 124 || status > 159 )) # perf has neither crashed nor hung.
		test -z "$(grep -E ': runtime error: |Sanitizer' said)"
		{{ file.demand }}
	done
done
{% endfor %}
