# Compiles the core alone, on virtual pins, as a project in the current folder:
#   quartus_sh -t quartus.tcl [PART]
package require ::quartus::flow
set here [file dirname [file normalize [info script]]]
source [file join $here design.tcl]
if {$argc > 0} {
    set quartus_part [lindex $argv 0]
}

project_new $top -overwrite
set_global_assignment -name DEVICE $quartus_part
set_global_assignment -name TOP_LEVEL_ENTITY $top
set_global_assignment -name SEARCH_PATH [file join $here .. rtl]
set_global_assignment -name SDC_FILE [file join $here clock.sdc]
foreach name $sources {
    set kind [expr {[file extension $name] eq ".sv" ? "SYSTEMVERILOG_FILE" : "VERILOG_FILE"}]
    set_global_assignment -name $kind [file join $here .. rtl $name]
}
foreach pin $virtual_pins {
    set_instance_assignment -name VIRTUAL_PIN ON -to $pin
}
execute_flow -compile
project_close
