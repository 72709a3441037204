# Builds a Zynq or Zynq UltraScale+ system around the core, with an AXI DMA for each input and
# output and an HP port for each master of a shared engine, and leaves a bitstream and an XSA in the
# current folder:
#   vivado -mode batch -source vivado_zynq.tcl -tclargs BOARD
# BOARD is one of `get_board_parts`. Its preset configures the processor's memory and pins.
source [file join [file dirname [info script]] vivado_common.tcl]
if {$argc != 1} {
    error "give the board, as `get_board_parts` names it, after -tclargs"
}
if {!$has_registers} {
    error "the dneuro bus has no AXI ports; compile with another --bus"
}
if {$uses_dma && $inputs + $outputs > 16} {
    error "one SmartConnect joins 16 DMA channels at most; concatenate some inputs or outputs"
}
if {$dram_hp_ports ne "" && ($is_ultrascale ? $dram_is_axi3 : !$dram_is_axi3 || $dram_bits != 64)} {
    error "the HP ports are AXI4 on UltraScale+, and AXI3 of 64 bits on the Zynq-7000;\
        say so in the board file, and compile again"
}

proc add_ip {type name {settings {}}} {
    set definition [lindex [lsort -dictionary [get_ipdefs -all xilinx.com:ip:$type:*]] end]
    set cell [create_bd_cell -type ip -vlnv $definition $name]
    configure $cell $settings
    return $cell
}

proc configure {cell settings} {
    dict for {key value} $settings {
        set_property CONFIG.$key $value $cell
    }
}

proc join_pins {from args} {
    foreach to $args {
        connect_bd_net [get_bd_pins $from] [get_bd_pins $to]
    }
}

proc join_interfaces {from to} {
    connect_bd_intf_net [get_bd_intf_pins $from] [get_bd_intf_pins $to]
}

proc place_registers {interface offset} {
    assign_bd_address -offset [format 0x%08X $offset] -range 64K \
        -target_address_space [get_bd_addr_spaces ps/Data] \
        [get_bd_addr_segs -of_objects [get_bd_intf_pins $interface]]
}

# Turns on one of the processor's ports to the DRAM, and connects a master to it.
proc join_hp_port {master number bits} {
    if {$::is_ultrascale} {
        set gp [expr {$number + 2}]
        configure $::ps [list PSU__USE__S_AXI_GP$gp 1 PSU__SAXIGP${gp}__DATA_WIDTH $bits]
        join_pins ps/$::clock ps/saxihp${number}_fpd_aclk
        join_interfaces $master ps/S_AXI_HP${number}_FPD
    } else {
        configure $::ps [list PCW_USE_S_AXI_HP$number 1 PCW_S_AXI_HP${number}_DATA_WIDTH $bits]
        join_pins ps/$::clock ps/S_AXI_HP${number}_ACLK
        join_interfaces $master ps/S_AXI_HP$number
    }
}

# Lets a master reach all of the DRAM: on UltraScale+, DDR_LOW, and DDR_HIGH if the board has it.
proc map_dram {master number} {
    set port [expr {$::is_ultrascale ? "SAXIGP[expr {$number + 2}]" : "S_AXI_HP$number"}]
    assign_bd_address -target_address_space [get_bd_addr_spaces $master] \
        [get_bd_addr_segs ps/$port/HP${number}_DDR_*]
}

set board [lindex $argv 0]
set dmas [expr {$uses_dma ? max($inputs, $outputs) : 0}]
create_project -force ${top}_zynq ${top}_zynq \
    -part [get_property PART_NAME [get_board_parts $board]]
set_property board_part $board [current_project]
add_design
update_compile_order -fileset sources_1
create_bd_design system

if {$is_ultrascale} {
    set ps [add_ip zynq_ultra_ps_e ps]
    apply_bd_automation -rule xilinx.com:bd_rule:zynq_ultra_ps_e -config {apply_board_preset 1} $ps
    # Some presets override the clock, and the design would be timed at 100 MHz.
    configure $ps [list PSU__OVERRIDE__BASIC_CLOCK 0 \
        PSU__USE__M_AXI_GP0 1 PSU__MAXIGP0__DATA_WIDTH 128 PSU__USE__M_AXI_GP1 0 \
        PSU__USE__M_AXI_GP2 0 PSU__USE__S_AXI_GP2 0 PSU__USE__IRQ0 1 \
        PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ $clock_mhz]
    lassign {pl_clk0 pl_resetn0 pl_ps_irq0 M_AXI_HPM0_FPD maxihpm0_fpd_aclk 64} \
        clock reset interrupt master master_clock address_bits
} else {
    set ps [add_ip processing_system7 ps]
    apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
        -config {make_external "FIXED_IO, DDR" apply_board_preset 1} $ps
    configure $ps [list PCW_USE_M_AXI_GP0 1 PCW_USE_S_AXI_HP0 0 \
        PCW_USE_FABRIC_INTERRUPT 1 PCW_IRQ_F2P_INTR 1 PCW_FPGA0_PERIPHERAL_FREQMHZ $clock_mhz]
    lassign {FCLK_CLK0 FCLK_RESET0_N IRQ_F2P M_AXI_GP0 M_AXI_GP0_ACLK 32} \
        clock reset interrupt master master_clock address_bits
}

create_bd_cell -type module -reference $top core
add_ip proc_sys_reset resets
add_ip smartconnect control [list NUM_SI 1 NUM_MI [expr {$dmas + 1}]]
join_pins ps/$clock ps/$master_clock resets/slowest_sync_clk control/aclk core/aclk
join_pins ps/$reset resets/ext_reset_in
join_pins resets/peripheral_aresetn control/aresetn core/aresetn
join_pins core/irq ps/$interrupt
join_interfaces ps/$master control/S00_AXI
join_interfaces control/M00_AXI core/s_axi
place_registers core/s_axi $core_address

# Without an interconnect, which would only add latency.
for {set k 0} {$k < [llength $dram_hp_ports]} {incr k} {
    join_hp_port core/m_axi$k [lindex $dram_hp_ports $k] $dram_bits
    map_dram core/m_axi$k [lindex $dram_hp_ports $k]
}

if {$uses_dma} {
    add_ip smartconnect memory [list NUM_SI [expr {$inputs + $outputs}] NUM_MI 1]
    join_pins ps/$clock memory/aclk
    join_pins resets/peripheral_aresetn memory/aresetn
    join_hp_port memory/M00_AXI $dma_hp_port $widest_hp_bits
}

set memory_bits [expr {max($stream_bits, 64)}]
set channels -1
for {set k 0} {$k < $dmas} {incr k} {
    # The default length register, of 14 bits, would cut frames off at 16,383 bytes.
    set dma [add_ip axi_dma dma$k [list c_include_sg 0 c_sg_length_width 26 \
        c_addr_width $address_bits \
        c_include_mm2s [expr {$k < $inputs}] c_include_s2mm [expr {$k < $outputs}]]]
    join_pins ps/$clock dma$k/s_axi_lite_aclk
    join_pins resets/peripheral_aresetn dma$k/axi_resetn
    join_interfaces control/[format M%02d_AXI [expr {$k + 1}]] dma$k/S_AXI_LITE
    place_registers dma$k/S_AXI_LITE [expr {$core_address + ($k + 1) * $address_step}]
    if {$k < $inputs} {
        configure $dma [list c_m_axi_mm2s_data_width $memory_bits \
            c_m_axis_mm2s_tdata_width $stream_bits]
        join_pins ps/$clock dma$k/m_axi_mm2s_aclk
        join_interfaces dma$k/M_AXIS_MM2S core/s_axis[expr {$inputs > 1 ? $k : ""}]
        join_interfaces dma$k/M_AXI_MM2S memory/[format S%02d_AXI [incr channels]]
        map_dram dma$k/Data_MM2S $dma_hp_port
    }
    if {$k < $outputs} {
        join_pins ps/$clock dma$k/m_axi_s2mm_aclk
        join_interfaces core/m_axis[expr {$outputs > 1 ? $k : ""}] dma$k/S_AXIS_S2MM
        join_interfaces dma$k/M_AXI_S2MM memory/[format S%02d_AXI [incr channels]]
        map_dram dma$k/Data_S2MM $dma_hp_port
    }
}

assign_bd_address
validate_bd_design
save_bd_design
add_files -norecurse [list [make_wrapper -files [get_files system.bd] -top]]
set_property top system_wrapper [current_fileset]
launch_runs impl_1 -to_step write_bitstream
wait_on_run impl_1
open_run impl_1
report_utilization -hierarchical -file ${top}_utilization.rpt
check_timing_met
check_dsps
write_bitstream -force -bin_file $top.bit
write_hw_platform -fixed -include_bit -force $top.xsa
