// Drives the clock of the Verilog bench, which was built with EXTERNAL_CLOCK and --prefix Vbench.
#include "Vbench.h"

int main(int argc, char **argv) {
    VerilatedContext context;
    context.threads(1);
    context.commandArgs(argc, argv);
    context.traceEverOn(true);
    Vbench bench(&context);
    for (bench.clk = 0; !context.gotFinish(); bench.clk = !bench.clk) {
        bench.eval();
        context.timeInc(5);
    }
    bench.final();
}
