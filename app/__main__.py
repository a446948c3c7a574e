from omni_memory.entry import main

main()
