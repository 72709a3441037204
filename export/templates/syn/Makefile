# The open flow. Run it in this folder; results go to build/.
#   make          synthesizes with Yosys
#   make route    places and routes with nextpnr (ECP5 and iCE40)
# To route, the top level sits behind shift registers (o2h_pins.v), since it has more ports than a
# small part has pins. For a board, set TOP and BOARD_SOURCES to your own top level, and add your
# pin constraints to NEXTPNR_FLAGS.
include design.mk

YOSYS ?= yosys
NEXTPNR ?= nextpnr-$(FAMILY)
TOP ?= o2h_pins
BOARD_SOURCES ?= o2h_pins.v
ROUTED_ecp5 = --placer static --textcfg
ROUTED_ice40 = --asc

.PHONY: synth route clean
.DELETE_ON_ERROR:

synth: build/$(TOP).json
route: build/$(TOP).routed

# Yosys looks for a memory image beside the source that names it.
build/$(TOP).json: $(SOURCES) $(PRIMITIVES) $(BOARD_SOURCES) $(MEMORY_IMAGES)
	mkdir -p build
	$(YOSYS) -q -l build/yosys.log -p 'read_verilog -sv -defer $(SOURCES) $(BOARD_SOURCES)' \
	  $(if $(PRIMITIVES),-p 'read_verilog -defer -overwrite $(PRIMITIVES)') \
	  -p '$(SYNTHESIS); tee -o build/cells.txt stat; write_json $@'

build/$(TOP).routed: build/$(TOP).json
	$(if $(ROUTED_$(FAMILY)),,$(error nextpnr does not route $(FAMILY); use the vendor's script))
	$(NEXTPNR) -q -l build/nextpnr.log $(CHIP) --freq $(CLOCK_MHZ) $(NEXTPNR_FLAGS) \
	  --json $< $(ROUTED_$(FAMILY)) $@

clean:
	rm -rf build
