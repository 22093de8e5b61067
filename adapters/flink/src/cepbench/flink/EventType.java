package cepbench.flink;

import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Gives events a serializer of their own. Flink would otherwise copy and send them with Kryo, which is slow. */
final class EventType extends GenericTypeInfo<Event> {
    private static final long serialVersionUID = 1L;

    EventType() {
        super(Event.class);
    }

    @Override
    public TypeSerializer<Event> createSerializer(SerializerConfig config) {
        return new Serializer();
    }

    private static final class Serializer extends TypeSerializerSingleton<Event> {
        private static final long serialVersionUID = 1L;
        private static final ValueType[] TYPES = ValueType.values();
        private static final int NULL = -1;

        @Override
        public boolean isImmutableType() {
            return true;
        }

        @Override
        public Event createInstance() {
            return null;
        }

        @Override
        public int getLength() {
            return -1;
        }

        @Override
        public Event copy(Event event) {
            return event;
        }

        @Override
        public Event copy(Event event, Event reuse) {
            return event;
        }

        @Override
        public void copy(DataInputView source, DataOutputView target) throws IOException {
            serialize(deserialize(source), target);
        }

        @Override
        public void serialize(Event event, DataOutputView target) throws IOException {
            target.writeInt(event.stream());
            target.writeLong(event.timeNs());
            target.writeLong(event.id());
            target.writeInt(event.values().length);
            for (Object value : event.values()) {
                if (value instanceof Long number) {
                    target.writeByte(ValueType.INT.ordinal());
                    target.writeLong(number);
                } else if (value instanceof Double number) {
                    target.writeByte(ValueType.FLOAT.ordinal());
                    target.writeDouble(number);
                } else if (value instanceof String text) {
                    target.writeByte(ValueType.TEXT.ordinal());
                    StringValue.writeString(text, target);
                } else if (value instanceof Boolean flag) {
                    target.writeByte(ValueType.BOOLEAN.ordinal());
                    target.writeBoolean(flag);
                } else {
                    target.writeByte(NULL);
                }
            }
        }

        @Override
        public Event deserialize(DataInputView source) throws IOException {
            Event event = new Event(
                    source.readInt(), source.readLong(), source.readLong(), new Object[source.readInt()]);
            for (int field = 0; field < event.values().length; field++) {
                int type = source.readByte();
                event.values()[field] = type == NULL ? null : switch (TYPES[type]) {
                    case INT -> source.readLong();
                    case FLOAT -> source.readDouble();
                    case TEXT -> StringValue.readString(source);
                    case BOOLEAN -> source.readBoolean();
                };
            }
            return event;
        }

        @Override
        public Event deserialize(Event reuse, DataInputView source) throws IOException {
            return deserialize(source);
        }

        @Override
        public TypeSerializerSnapshot<Event> snapshotConfiguration() {
            return new SimpleTypeSerializerSnapshot<>(Serializer::new) { };
        }
    }
}
