"""Usage: python -m scripts.describe_api DESCRIPTOR_SET OPENAPI_FILE MARKDOWN_FILE

Describes the API from the protos and their comments. scripts/generate runs this.
"""

import json
import sys
from pathlib import Path

from scripts.describe_api import markdown, openapi
from scripts.describe_api.protos import Protos

descriptor_set, openapi_file, markdown_file = map(Path, sys.argv[1:])
protos = Protos(descriptor_set.read_bytes())
description = json.dumps(openapi.describe(protos), indent=1, ensure_ascii=False)
openapi_file.write_text(description + "\n", encoding="utf-8", newline="\n")
markdown_file.write_text(markdown.describe(protos), encoding="utf-8", newline="\n")
