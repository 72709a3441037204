# Synthesizes, places and routes the core alone, and leaves reports and a checkpoint in the
# current folder:
#   vivado -mode batch -source vivado_ooc.tcl [-tclargs PART]
source [file join [file dirname [info script]] vivado_common.tcl]
if {$argc > 0} {
    set vivado_part [lindex $argv 0]
}

create_project -in_memory -part $vivado_part
add_design
read_xdc -mode out_of_context [list [file join $here clock.sdc]]
synth_design -top $top -mode out_of_context
opt_design
place_design
route_design
report_utilization -hierarchical -file ${top}_utilization.rpt
report_timing_summary -file ${top}_timing.rpt
write_checkpoint -force $top.dcp
check_timing_met
check_dsps
