#pragma once

#include "export/device.h"

// The Yosys commands, on one line, that map the module `top` for a family that Yosys knows.
char *yosys_mapping_script(const Family *family, const char *top);
