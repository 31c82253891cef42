FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 BRIERPATCH_HOME=/var/lib/brierpatch
WORKDIR /app

# On Linux, torch brings its own CUDA libraries, so one image serves the CPU and the GPU.
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

COPY manage.py .
COPY competitions competitions
COPY config config
COPY scoring scoring
COPY templates templates
RUN chmod -R a+rX . && python -m compileall -q . && useradd --uid 10001 --create-home brierpatch

# It holds the data files. A new volume takes this folder's owner.
RUN install -d -o 10001 -m 700 $BRIERPATCH_HOME
VOLUME /var/lib/brierpatch

USER 10001
EXPOSE 8000
CMD ["gunicorn", "--config", "python:config.gunicorn", "--bind", "0.0.0.0:8000"]
