package cepbench.flink;

import cepbench.kit.Type;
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
public final class EventType extends GenericTypeInfo<Event> {
    private static final long serialVersionUID = 1L;

    EventType() {
        super(Event.class);
    }

    @Override
    public TypeSerializer<Event> createSerializer(SerializerConfig config) {
        return new Serializer();
    }

    /** Flink makes one by its name when it reads a checkpoint. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Event> {
        public Snapshot() {
            super(Serializer::new);
        }
    }

    private static final class Serializer extends TypeSerializerSingleton<Event> {
        private static final long serialVersionUID = 1L;
        private static final Type[] TYPES = Type.values();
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
            target.writeLong(event.trigger());
            target.writeLong(event.target());
            target.writeInt(event.fields());
            for (int field = 0; field < event.fields(); field++) {
                Object value = event.values()[field];
                if (value instanceof Long number) {
                    target.writeByte(Type.INT.ordinal());
                    target.writeLong(number);
                } else if (value instanceof Double number) {
                    target.writeByte(Type.FLOAT.ordinal());
                    target.writeDouble(number);
                } else if (value instanceof String text) {
                    target.writeByte(Type.TEXT.ordinal());
                    StringValue.writeString(text, target);
                } else if (value instanceof Boolean flag) {
                    target.writeByte(Type.BOOLEAN.ordinal());
                    target.writeBoolean(flag);
                } else {
                    target.writeByte(NULL);
                }
            }
        }

        @Override
        public Event deserialize(DataInputView source) throws IOException {
            int stream = source.readInt();
            long timeNs = source.readLong();
            long trigger = source.readLong();
            long target = source.readLong();
            Object[] values = new Object[source.readInt()];
            for (int field = 0; field < values.length; field++) {
                int type = source.readByte();
                values[field] = type == NULL ? null : switch (TYPES[type]) {
                    case INT -> source.readLong();
                    case FLOAT -> source.readDouble();
                    case TEXT -> StringValue.readString(source);
                    case BOOLEAN -> source.readBoolean();
                };
            }
            return new Event(stream, timeNs, trigger, target, values, values.length);
        }

        @Override
        public Event deserialize(Event reuse, DataInputView source) throws IOException {
            return deserialize(source);
        }

        @Override
        public TypeSerializerSnapshot<Event> snapshotConfiguration() {
            return new Snapshot();
        }
    }
}
