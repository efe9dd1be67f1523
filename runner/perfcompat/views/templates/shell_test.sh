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
result=2 # Skip the test if the setup below fails.
trap 'rm -rf "${work}"; exit "${result}"' EXIT
trap 'echo "Stopped at: ${BASH_COMMAND}"' ERR
cd "${work}"
export HOME="${work}"
{% if packed %}

# This unpacks {{ packed_names }}.
base64 -d <<'END' | tar -xmz
{{ packed }}
END
{% endif %}
{% if prepare %}

{{ prepare }}
{% endif %}

result=1
{{ check }}
result=$(($? != 0))
