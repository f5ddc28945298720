MODULE_LIBS_functions := $(filter -L% -ldw -lelf,$(TOOLS_LIBS)) -lelf
