{# This is a Jinja template, which shell_test.py fills in. #}
#!/bin/bash
# perf.data compatibility: {{ name }}
#
{% for line in about %}
# {{ line }}
{% endfor %}

set -e -o pipefail
export LC_ALL=C PERF_CONFIG=/dev/null DEBUGINFOD_URLS=
work=$(mktemp -d "${TMPDIR:-/tmp}/__perf_test.XXXXXX")
trap 'rm -rf "${work}"' EXIT
cd "${work}"
export HOME="${work}"
{% if packed or prepare %}

# The test is skipped if the machine cannot prepare it.
trap 'exit 2' ERR
{% endif %}
{% if packed %}
# This unpacks {{ packed_names }}.
base64 -d <<'END' | tar -xmz
{{ packed }}
END
{% endif %}
{% if prepare %}
{{ prepare }}
{% endif %}

trap 'echo "Failed: ${BASH_COMMAND}"; exit 1' ERR
{{ check }}
