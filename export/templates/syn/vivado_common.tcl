# What both Vivado scripts share.
set here [file dirname [file normalize [info script]]]
source [file join $here design.tcl]

proc add_design {} {
    foreach name [concat $::sources $::memory_images] {
        add_files -norecurse [list [file join $::here .. rtl $name]]
    }
    # A memory image that cannot be read is otherwise only a warning, and the weights are zero.
    set_msg_config -id {Synth 8-4445} -new_severity ERROR
}

proc check_timing_met {} {
    foreach kind {-setup -hold} {
        set slack [get_property SLACK [get_timing_paths $kind -max_paths 1]]
        if {$slack eq "" || $slack < 0} {
            error "timing is not met ($kind slack: $slack ns); compile with a lower --clock"
        }
    }
}

proc check_dsps {} {
    set used [llength [get_cells -quiet -hierarchical -filter {REF_NAME =~ DSP48*}]]
    if {$used > $::dsps} {
        error "the design uses $used DSPs, and the estimate was $::dsps"
    }
}
