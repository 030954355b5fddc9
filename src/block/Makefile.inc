library_sources += \
	src/block/anchor.c src/block/anchor.h src/block/block.c src/block/block.h \
	src/block/block_list.h src/block/change.h src/block/draft.c src/block/draft.h \
	src/block/draft_record.c src/block/file_names.c src/block/file_names.h src/block/index.c \
	src/block/index.h src/block/machine_code.c src/block/machine_code.h src/block/object.c \
	src/block/object.h src/block/rows.h src/block/sources.c src/block/sources.h \
	src/block/store.c src/block/store.h
