    // Where results wait; see o2h_result_queue.
    parameter int QUEUE_CREDITS = 2,
    parameter logic [8*16-1:0] QUEUE_STYLE = "logic",
