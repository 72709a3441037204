// The top level that stands in for DNeuro's: its generics, and ports that carry a pixel per beat.
#pragma once

#include "export/rtl/bus/shell.h"

enum { DNEURO_GENERICS = 6 };

typedef struct {
    const char *name;
    int value; // the default
    int least; // any value from this one up is honoured too; 0 if only the default is
} Generic;

// In the order of DNeuro's entity.
void dneuro_list_generics(const Shell *shell, Generic generics[DNEURO_GENERICS]);

// Verilog that stops elaboration if a generic has a value that the design cannot honour.
void dneuro_append_checks(GString *top, const Shell *shell);

// The module of hw/bus/, without its prefix, that registers the port.
const char *dneuro_port_cell(const Shell *shell, const ShellPort *port);

// Verilog that joins the pins of a port to the wires inK_ or outK_ of the core, through that cell.
void dneuro_append_port(GString *top, const Shell *shell, const ShellPort *port);
